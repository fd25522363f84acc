// What both collectors must do for a single thread. Beyond the conformance suite, these tests check
// exact sizes, verify each marking, and run under the sanitizers.

#include <algorithm>
#include <cstring>
#include <mutex>
#include <thread>

#include "collectors/heap/testing.h"
#include "runtime/base/errors.h"
#include "runtime/base/random.h"
#include "runtime/probes/probes.h"

namespace tare::testing {
namespace {

constexpr std::uint64_t kLongList = 300'000;

struct Entry {
  std::uint64_t key;
  Ptr<Link> link;
  std::uint64_t value;
  static constexpr PointerMask pointers() { return pointers_at({offsetof(Entry, link)}); }
};

template <class C>
class Contract : public ::testing::Test {};
TYPED_TEST_SUITE(Contract, BothCollectors);

TYPED_TEST(Contract, KeepsALongListAndThenFreesIt) {
  AttachedHeap<TypeParam> heap({.cpus = 2}, {{"verify", "off"}});
  Root<Link> list(heap);
  prepend_links(heap, list, kLongList);
  heap.collect();
  EXPECT_EQ(sum_of_links(heap, list.get()), kLongList * (kLongList + 1) / 2);
  EXPECT_EQ(heap.collector.usage().live_bytes, kLongList * sizeof(Link));
  EXPECT_EQ(heap.world.pauses().back().heap.live_bytes, kLongList * sizeof(Link));
  list.set(nullptr);
  heap.collect();
  EXPECT_EQ(heap.collector.usage().used_bytes, 0U);
}

TYPED_TEST(Contract, FreesAndPoisonsACycle) {
  AttachedHeap<TypeParam> heap;
  Root<Link> first(heap, make_link(heap, 1));
  Link* second = make_link(heap, 2);
  heap.store(second, second->next, first.get());
  heap.store(first.get(), first->next, second);
  heap.collect();
  EXPECT_EQ(heap.collector.usage().live_bytes, 2 * sizeof(Link));
  first.set(nullptr);
  heap.collect();
  EXPECT_EQ(heap.collector.usage().live_bytes, 0U);
  EXPECT_EQ(second->value, 0xdbdbdbdbdbdbdbdb);
}

TYPED_TEST(Contract, ScansEveryElementOfArraysOfAnyLength) {
  AttachedHeap<TypeParam> heap;
  for (const std::size_t size : {0, 1, 84, 85, 86, 255, 256, 257, 513, 2730, 8191, 8192, 100'001}) {
    const Root<Array<Entry>> entries(heap, make_array<Entry>(heap, size));
    const Root<Array<Ptr<Link>>> links(heap, make_array<Ptr<Link>>(heap, size));
    for (std::size_t index = 0; index < size; ++index) {
      Link* link = make_link(heap, index);
      heap.store(entries.get(), (*entries)[index].link, link);
      link = make_link(heap, ~index);
      heap.store(links.get(), (*links)[index], link);
    }
    heap.collect();
    for (std::size_t index = 0; index < size; ++index) {
      ASSERT_EQ(heap.load((*entries)[index].link)->value, index);
      ASSERT_EQ(heap.load((*links)[index])->value, ~index);
    }
  }
}

TYPED_TEST(Contract, HeadroomBoundsTheHeap) {
  AttachedHeap<TypeParam> heap({.headroom_percent = 50, .cpus = 2});
  const Root<Array<char>> ballast(heap, make_array<char>(heap, 64 * kMiB));
  for (int round = 0; round < 100'000; ++round) make_array<char>(heap, 2000);
  EXPECT_GE(heap.collector.usage().committed_bytes, 80 * kMiB);
  EXPECT_LE(heap.collector.usage().committed_bytes, 125 * kMiB);
}

TYPED_TEST(Contract, AFullHeapThrowsSoonAndRecovers) {
  AttachedHeap<TypeParam> heap({.heap_limit_bytes = 4 * kMiB, .cpus = 2});
  Root<Link> list(heap);
  const auto leak_slowly = [&] {
    for (;;) {
      prepend_links(heap, list, 1);
      make<Link>(heap);
    }
  };
  EXPECT_THROW(leak_slowly(), OutOfMemory);
  EXPECT_GT(heap.collector.usage().live_bytes, 7 * kMiB / 2);
  EXPECT_LE(heap.collector.usage().committed_bytes, 4 * kMiB);
  EXPECT_LT(heap.world.pauses().size(), 100U);

  list.set(nullptr);
  EXPECT_THROW(make_array<char>(heap, 4 * kMiB), OutOfMemory);
  for (int round = 0; round < 4; ++round) EXPECT_NO_THROW(make_array<char>(heap, 3 * kMiB));
}

TYPED_TEST(Contract, FutileCollectionsAreForgottenAfterAFruitfulOne) {
  AttachedHeap<TypeParam> heap({.heap_limit_bytes = 4 * kMiB});
  const auto make_pages = [&](std::size_t pages) {
    return make_array<char>(heap, pages * gc::kPageBytes - 2 * kWordBytes);
  };
  for (int round = 0; round < 3; ++round) {
    heap.collect();
    const Root all_but_one_page(heap, make_pages(119));
    heap.collect();
    for (int page = 0; page < 3; ++page) ASSERT_NO_THROW(make_pages(1)) << round;
    if (round == 2) {
      EXPECT_THROW(make_pages(1), OutOfMemory);
    }
  }
}

TYPED_TEST(Contract, UsesFreePagesThatLieBetweenSurvivors) {
  AttachedHeap<TypeParam> heap({.heap_limit_bytes = 4 * kMiB});
  const Root pages(heap, make_array<Ptr<Array<char>>>(heap, 128));
  const auto fill = [&] {
    for (std::size_t index = 0; index < pages->size; ++index) {
      Array<char>* page = make_array<char>(heap, gc::kPageBytes - 2 * kWordBytes);
      heap.store(pages.get(), (*pages)[index], page);
    }
  };
  EXPECT_THROW(fill(), OutOfMemory);
  for (std::size_t index = 0; index < pages->size; index += 2) {
    heap.store(pages.get(), (*pages)[index], nullptr);
  }
  static_assert(gc::span_pages_for(28 << 10) > 2);
  EXPECT_NO_THROW(make_array<char>(heap, (28 << 10) - 2 * kWordBytes));
}

TYPED_TEST(Contract, ALimitSmallerThanAPageThrows) {
  AttachedHeap<TypeParam> heap({.heap_limit_bytes = 100});
  EXPECT_THROW(make<Link>(heap), OutOfMemory);
}

TYPED_TEST(Contract, AListMayLinkToTheMiddleOfItsNeighbours) {
  AttachedHeap<TypeParam> heap;
  Root<Link> list(heap);
  for (std::size_t index = 0; index < 1000; ++index) {
    Link* link = make<Link>(heap);
    heap.store(link, link->next, list.get());
    list.set(reinterpret_cast<Link*>(reinterpret_cast<char*>(link) + index % 2 * kWordBytes));
  }
  heap.collect();
  EXPECT_EQ(heap.collector.usage().live_bytes, 1000 * sizeof(Link));
}

TYPED_TEST(Contract, SparseSurvivorsOfChangingSizesStayWithinTheLimit) {
  AttachedHeap<TypeParam> heap({.heap_limit_bytes = 24 * kMiB, .cpus = 2});
  const Root kept(heap, make_array<Ptr<Array<char>>>(heap, 2048));
  std::size_t survivors = 0;
  for (std::size_t size = 64; size <= 16 << 10; size += size / 2) {
    for (std::size_t index = 0; index < 16 * kMiB / size; ++index) {
      Array<char>* text = make_array<char>(heap, size);
      if (index % (kMiB / 2 / size) != 0) continue;
      (*text)[size - 1] = 'x';
      heap.store(kept.get(), (*kept)[survivors++], text);
    }
  }
  for (std::size_t index = 0; index < survivors; ++index) {
    Array<char>& text = *heap.load((*kept)[index]);
    ASSERT_EQ(text[text.size - 1], 'x');
  }
}

TYPED_TEST(Contract, CanCollectAtEverySafepoint) {
  AttachedHeap<TypeParam> heap({.cpus = 2}, {{"verify", "safepoints"}});
  Root<Link> list(heap);
  prepend_links(heap, list, 100);
  EXPECT_EQ(sum_of_links(heap, list.get()), 5050U);
  const auto is_freed_by = [&](auto safepoint) {
    const Link* unrooted = make_link(heap, 1);
    safepoint();
    return unrooted->value == 0xdbdbdbdbdbdbdbdb;
  };
  EXPECT_TRUE(is_freed_by([&] { make<Link>(heap); }));
  EXPECT_TRUE(is_freed_by([&] { heap.safepoint(); }));
  EXPECT_TRUE(is_freed_by([&] { const BlockingRegion waiting(heap.thread()); }));
  EXPECT_FALSE(is_freed_by([] {}));
}

TYPED_TEST(Contract, MetricsCoverTheTimedRegionAlone) {
  AttachedHeap<TypeParam> heap;
  Root<Link> list(heap);
  prepend_links(heap, list, 1000);
  heap.collect();
  heap.collector.start_timing();
  EXPECT_EQ(heap.metric("gc_cycles"), 0);
  heap.collect();
  heap.collector.stop_timing();
  const double pause_ns = heap.metric("gc_pause_cpu_ns");
  heap.collect();
  EXPECT_EQ(heap.metric("gc_cycles"), 1);
  EXPECT_GT(pause_ns, 0);
  EXPECT_EQ(heap.metric("gc_pause_cpu_ns"), pause_ns);
}

TYPED_TEST(Contract, RefusesAnUnknownValueOfVerify) {
  CollectorConfig config{.settings = Settings(TypeParam::parameters())};
  config.settings.set("verify", "yes");
  World world;
  EXPECT_THROW(TypeParam(world, config), UsageError);
}

TYPED_TEST(Contract, AnIntegerKeepsNothingAlive) {
  AttachedHeap<TypeParam> heap;
  const Root<Array<std::uint64_t>> integers(heap, make_array<std::uint64_t>(heap, 1));
  const Root<Array<Entry>> entries(heap, make_array<Entry>(heap, 1));
  (*integers)[0] = (*entries)[0].value = reinterpret_cast<std::uint64_t>(make_link(heap, 1));
  heap.collect();
  EXPECT_EQ(heap.collector.usage().live_bytes, 24U + 40U);
}

TYPED_TEST(Contract, ReusedMemoryIsZeroAtEverySize) {
  AttachedHeap<TypeParam> heap;
  const Root<Array<Ptr<Array<char>>>> kept(heap, make_array<Ptr<Array<char>>>(heap, 64));
  const std::vector<char> zeroes(1 << 18);
  Random random(1);
  for (int round = 0; round < (kSanitized ? 1500 : 6000); ++round) {
    const std::size_t size = random.below(1U << random.below(19));
    Array<char>* text = make_array<char>(heap, size);
    ASSERT_EQ(std::memcmp(elements(text), zeroes.data(), size), 0) << size;
    std::memset(elements(text), 'x', size);
    heap.store(kept.get(), (*kept)[random.below(64)], text);
  }
  EXPECT_GT(heap.world.pauses().size(), 4U);
  for (std::size_t index = 0; index < 64; ++index) {
    Array<char>* text = heap.load((*kept)[index]);
    const char* start = elements(text);
    EXPECT_TRUE(std::all_of(start, start + text->size, [](char byte) { return byte == 'x'; }));
  }
}

TYPED_TEST(Contract, FiresEachCyclesProbesInOrder) {
  struct Log {
    std::mutex mutex;
    std::vector<ProbeHit> hits;
  } log;
  const ProbeAttachment attachment(
      [](void* sink, const ProbeHit& hit) noexcept {
        const std::lock_guard lock(static_cast<Log*>(sink)->mutex);
        static_cast<Log*>(sink)->hits.push_back(hit);
      },
      &log);
  {
    AttachedHeap<TypeParam> heap;
    const Root<Link> kept(heap, make_link(heap, 1));
    for (int round = 0; round < 20'000; ++round) make_array<char>(heap, 1000);
    heap.collect();
  }
  const auto only = [&](Probe first, Probe last) {
    std::vector<ProbeHit> hits = log.hits;
    std::erase_if(hits, [&](const ProbeHit& hit) { return hit.probe < first || hit.probe > last; });
    return hits;
  };
  const auto expect_rounds = [&](Probe first, Probe last) {
    const std::vector<ProbeHit> hits = only(first, last);
    const std::size_t round = static_cast<std::size_t>(last) - static_cast<std::size_t>(first) + 1;
    EXPECT_EQ(hits.size() % round, 0U);
    for (std::size_t index = 0; index < hits.size(); ++index) {
      EXPECT_EQ(static_cast<std::size_t>(hits[index].probe),
                static_cast<std::size_t>(first) + index % round);
    }
    return hits.size() / round;
  };
  const std::size_t cycles = expect_rounds(Probe::gc__begin, Probe::gc__end);
  EXPECT_GE(cycles, 2U);
  EXPECT_GE(expect_rounds(Probe::gc__pause__begin, Probe::gc__pause__end), cycles);
  EXPECT_EQ(std::ranges::count(only(Probe::gc__pause__begin, Probe::gc__pause__begin), 0U,
                               [](const ProbeHit& hit) { return hit.arguments[0]; }),
            cycles);
  expect_rounds(Probe::gc__assist__begin, Probe::gc__assist__end);
  expect_rounds(Probe::gc__background__begin, Probe::gc__background__end);
  EXPECT_EQ(only(Probe::gc__mark_end, Probe::gc__mark_end)[0].arguments[0], sizeof(Link));
}

TYPED_TEST(Contract, AnyByteOfAnObjectKeepsAllOfIt) {
  AttachedHeap<TypeParam> heap;
  const Root holder(heap, make_array<Ptr<char>>(heap, 1));
  for (const std::size_t size : {1, 5, 300, 8191, 100'001}) {
    const std::size_t bytes = (size + 1) * kWordBytes;
    for (const std::size_t offset : {std::size_t{1}, bytes / 2, bytes - 1}) {
      for (const bool in_field : {false, true}) {
        Root<char> root(heap, reinterpret_cast<char*>(make_array<Ptr<Link>>(heap, size)) + offset);
        char* inside = root.get();
        auto* links = start_of<Array<Ptr<Link>>>(heap, inside);
        ASSERT_EQ(reinterpret_cast<char*>(links) + offset, inside);
        heap.store(links, (*links)[size - 1], make_link(heap, 7));
        heap.store(links, (*links)[0], make_link(heap, 7));
        heap.store(holder.get(), (*holder)[0], in_field ? inside : nullptr);
        if (in_field) root.set(nullptr);
        heap.collect();
        ASSERT_EQ(heap.load((*links)[0])->value + heap.load((*links)[size - 1])->value, 14U);
      }
    }
  }
}

TYPED_TEST(Contract, ABlockedThreadHoldsNothingUpAndKeepsItsRoots) {
  AttachedHeap<TypeParam> heap;
  const Root<Link> kept(heap, make_link(heap, 7));
  {
    const BlockingRegion waiting(heap.thread());
    std::thread([&] { ThreadHeap(heap.world, heap.collector).collect(); }).join();
  }
  EXPECT_EQ(heap.collector.usage().live_bytes, sizeof(Link));
  EXPECT_EQ(kept->value, 7U);
}

}  // namespace
}  // namespace tare::testing
