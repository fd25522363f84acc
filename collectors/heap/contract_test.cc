// What both collectors owe a single thread.

#include <algorithm>
#include <cstring>
#include <mutex>

#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/heap/test_heap.h"
#include "collectors/stw/stw_collector.h"
#include "runtime/base/errors.h"
#include "runtime/base/random.h"
#include "runtime/probes/probes.h"

namespace tare::testing {
namespace {

constexpr std::uint64_t kLongList = kSanitized ? 300'000 : 10'000'000;

struct Entry {
  std::uint64_t key;
  Ptr<Link> link;
  std::uint64_t disguised;
  static constexpr PointerMask pointers() { return pointers_at({offsetof(Entry, link)}); }
};

template <class C>
class Contract : public ::testing::Test {};
using BothCollectors = ::testing::Types<StwCollector, ConcurrentCollector>;
TYPED_TEST_SUITE(Contract, BothCollectors);

TYPED_TEST(Contract, KeepsALongListAndThenFreesIt) {
  TestHeap<TypeParam> test;
  ThreadHeap heap(test.world, test.collector);
  Root<Link> list(heap);
  prepend_links(heap, list, kLongList);
  heap.collect();
  EXPECT_EQ(sum_of_links(heap, list.get()), kLongList * (kLongList + 1) / 2);
  EXPECT_EQ(test.collector.usage().live_bytes, kLongList * sizeof(Link));
  EXPECT_EQ(test.world.pauses().back().heap.live_bytes, kLongList * sizeof(Link));
  list.set(nullptr);
  heap.collect();
  EXPECT_EQ(test.collector.usage().used_bytes, 0U);
}

TYPED_TEST(Contract, FreesAndPoisonsACycle) {
  TestHeap<TypeParam> test;
  ThreadHeap heap(test.world, test.collector);
  Root<Link> first(heap, make_link(heap, 1));
  Link* second = make_link(heap, 2);
  heap.store(second, second->next, first.get());
  heap.store(first.get(), first->next, second);
  heap.collect();
  EXPECT_EQ(test.collector.usage().live_bytes, 2 * sizeof(Link));
  first.set(nullptr);
  heap.collect();
  EXPECT_EQ(test.collector.usage().live_bytes, 0U);
  EXPECT_EQ(second->value, 0xdbdbdbdbdbdbdbdb);
}

TYPED_TEST(Contract, AnIntegerKeepsNothingAlive) {
  TestHeap<TypeParam> test;
  ThreadHeap heap(test.world, test.collector);
  const Root<Array<std::uint64_t>> integers(heap, make_array<std::uint64_t>(heap, 1));
  const Root<Array<Entry>> entries(heap, make_array<Entry>(heap, 1));
  (*integers)[0] = (*entries)[0].disguised = reinterpret_cast<std::uint64_t>(make_link(heap, 1));
  heap.collect();
  EXPECT_EQ(test.collector.usage().live_bytes, 16U + 32U);
}

TYPED_TEST(Contract, ReusedMemoryIsZeroAtEverySize) {
  TestHeap<TypeParam> test;
  ThreadHeap heap(test.world, test.collector);
  const Root<Array<Ptr<Array<char>>>> kept(heap, make_array<Ptr<Array<char>>>(heap, 64));
  const std::vector<char> zeroes(1 << 18);
  Random random(1);
  for (int round = 0; round < 6000; ++round) {
    const std::size_t size = random.below(1U << random.below(19));
    Array<char>* text = make_array<char>(heap, size);
    ASSERT_EQ(std::memcmp(elements(text), zeroes.data(), size), 0) << size;
    std::memset(elements(text), 'x', size);
    heap.store(kept.get(), (*kept)[random.below(64)], text);
  }
  EXPECT_GT(test.world.pauses().size(), 4U);
  for (std::size_t index = 0; index < 64; ++index) {
    Array<char>* text = heap.load((*kept)[index]);
    const char* start = elements(text);
    EXPECT_TRUE(std::all_of(start, start + text->size, [](char byte) { return byte == 'x'; }));
  }
}

TYPED_TEST(Contract, ScansEveryElementOfArraysOfAnyLength) {
  TestHeap<TypeParam> test;
  ThreadHeap heap(test.world, test.collector);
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
  TestHeap<TypeParam> test({.headroom_percent = 50, .cpus = 2});
  ThreadHeap heap(test.world, test.collector);
  const Root<Array<char>> ballast(heap, make_array<char>(heap, 64 * kMiB));
  for (int round = 0; round < 100'000; ++round) make_array<char>(heap, 2000);
  EXPECT_GE(test.collector.usage().committed_bytes, 80 * kMiB);
  EXPECT_LE(test.collector.usage().committed_bytes, 125 * kMiB);
}

TYPED_TEST(Contract, AFullHeapThrowsSoonAndRecovers) {
  TestHeap<TypeParam> test({.heap_limit_bytes = 4 * kMiB, .cpus = 2});
  ThreadHeap heap(test.world, test.collector);
  Root<Link> list(heap);
  const auto leak_slowly = [&] {
    for (;;) {
      prepend_links(heap, list, 1);
      make<Link>(heap);
    }
  };
  EXPECT_THROW(leak_slowly(), OutOfMemory);
  EXPECT_GT(test.collector.usage().live_bytes, 7 * kMiB / 2);
  EXPECT_LE(test.collector.usage().committed_bytes, 4 * kMiB);
  EXPECT_LT(test.world.pauses().size(), 100U);

  list.set(nullptr);
  EXPECT_THROW(make_array<char>(heap, 4 * kMiB), OutOfMemory);
  for (int round = 0; round < 4; ++round) EXPECT_NO_THROW(make_array<char>(heap, 3 * kMiB));
}

TYPED_TEST(Contract, UsesFreePagesThatLieBetweenSurvivors) {
  TestHeap<TypeParam> test({.heap_limit_bytes = 4 * kMiB});
  ThreadHeap heap(test.world, test.collector);
  const Root pages(heap, make_array<Ptr<Array<char>>>(heap, 128));
  const auto fill = [&] {
    for (std::size_t index = 0; index < pages->size; ++index) {
      Array<char>* page = make_array<char>(heap, gc::kPageBytes - kWordBytes);
      heap.store(pages.get(), (*pages)[index], page);
    }
  };
  EXPECT_THROW(fill(), OutOfMemory);
  for (std::size_t index = 0; index < pages->size; index += 2) {
    heap.store(pages.get(), (*pages)[index], nullptr);
  }
  static_assert(gc::span_pages_for(28 << 10) > 2);
  EXPECT_NO_THROW(make_array<char>(heap, (28 << 10) - kWordBytes));
}

TYPED_TEST(Contract, ALimitSmallerThanAPageThrows) {
  TestHeap<TypeParam> test({.heap_limit_bytes = 100});
  ThreadHeap heap(test.world, test.collector);
  EXPECT_THROW(make<Link>(heap), OutOfMemory);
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
    TestHeap<TypeParam> test;
    ThreadHeap heap(test.world, test.collector);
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

TYPED_TEST(Contract, RefusesAnUnknownValueOfVerify) {
  CollectorConfig config{.settings = Settings(TypeParam::parameters())};
  config.settings.set("verify", "yes");
  World world;
  EXPECT_THROW(TypeParam(world, config), UsageError);
}

}  // namespace
}  // namespace tare::testing
