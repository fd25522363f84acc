// Giving memory back: when asked, when the heap shrinks, and when the program falls idle.

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <thread>

#include "collectors/heap/testing.h"
#include "runtime/base/random.h"

namespace tare::testing {
namespace {

constexpr std::uint64_t kBriefIdleNs = 20'000'000;

template <class C>
class Release : public ::testing::Test {};
TYPED_TEST_SUITE(Release, BothCollectors);

std::size_t resident_bytes(void* start, std::size_t bytes) {
  const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::vector<unsigned char> pages(bytes / page_bytes);
  EXPECT_EQ(mincore(start, bytes, pages.data()), 0);
  return page_bytes * std::ranges::count_if(pages, [](unsigned page) { return (page & 1) != 0; });
}

TYPED_TEST(Release, GivesMemoryBackAtOnceAndTakesItAgain) {
  AttachedHeap<TypeParam> heap;
  for (int round = 0; round < 2; ++round) {
    Array<char>* large = make_array<char>(heap, 64 * kMiB - 2 * kWordBytes);
    EXPECT_EQ((*large)[kMiB], 0);
    std::memset(elements(large), 'x', large->size);
    EXPECT_GE(heap.collector.usage().committed_bytes, 68 * kMiB);
    EXPECT_EQ(resident_bytes(large, 64 * kMiB), 64 * kMiB);
    heap.release_memory();
    EXPECT_LT(heap.collector.usage().committed_bytes, kMiB);
    EXPECT_EQ(resident_bytes(large, 64 * kMiB), 0U);
  }
}

TYPED_TEST(Release, GivesMemoryBackInTheBackgroundDownToTheGoal) {
  AttachedHeap<TypeParam> heap;
  const Root<Link> kept(heap, make_link(heap, 7));
  make_array<char>(heap, 40 * kMiB);
  heap.collect();
  const BlockingRegion waiting(heap.thread());
  while (heap.collector.usage().committed_bytes > 10 * kMiB) usleep(10'000);
  EXPECT_EQ(kept->value, 7U);
}

// Whether the kernel has been told not to make huge pages at `address`.
bool refuses_huge_pages(const void* address) {
  std::ifstream mappings("/proc/self/smaps");
  const auto sought = reinterpret_cast<std::uintptr_t>(address);
  bool inside = false;
  for (std::string line; std::getline(mappings, line);) {
    if (inside && line.starts_with("VmFlags:")) return line.find(" nh") != std::string::npos;
    if (line.find('-') > line.find(' ')) continue;
    inside = std::stoull(line, nullptr, 16) <= sought &&
             sought < std::stoull(line.substr(line.find('-') + 1), nullptr, 16);
  }
  return false;
}

template <class C>
void await_committed_below(const C& collector, std::uint64_t bytes) {
  while (collector.usage().committed_bytes >= bytes) usleep(2000);
}

// Fills 64 MiB, keeps one small object in each 256 KiB, and returns the start of it all.
template <class C>
void* scatter_survivors(Heap<C>& heap, Root<Array<Ptr<Array<char>>>>& kept) {
  constexpr std::size_t kObjects = 64 * kMiB / 1024;
  void* start = make_array<char>(heap, 1000);
  const Root first(heap, static_cast<char*>(start));
  kept.set(make_array<Ptr<Array<char>>>(heap, kObjects));
  for (std::size_t index = 0; index < kObjects; ++index) {
    Array<char>* text = make_array<char>(heap, 1000);
    std::memset(elements(text), 'x', text->size);
    heap.store(kept.get(), (*kept)[index], text);
  }
  for (std::size_t index = 0; index < kObjects; ++index) {
    if (index % 256 != 9) heap.store(kept.get(), (*kept)[index], nullptr);
  }
  return start;
}

TYPED_TEST(Release, AScatteredSurvivorKeepsOnlyItsOwnPage) {
  AttachedHeap<TypeParam> heap({.cpus = 2}, {{"verify", "off"}});
  Root<Array<Ptr<Array<char>>>> kept(heap);
  void* start = scatter_survivors(heap, kept);
  heap.release_memory();
  const std::size_t kept_bytes = 256 * gc::Reservation::system_page_bytes();
  EXPECT_LE(resident_bytes(start, 64 * kMiB), kept_bytes + kMiB);
  EXPECT_LE(heap.collector.usage().committed_bytes, 2 * kept_bytes + kMiB);
  for (std::size_t index = 9; index < kept->size; index += 256) {
    Array<char>& text = *heap.load((*kept)[index]);
    ASSERT_EQ(std::count(elements(&text), elements(&text) + 1000, 'x'), 1000);
  }
}

TYPED_TEST(Release, GivesBackPagesBetweenSurvivorsInTheBackground) {
  AttachedHeap<TypeParam> heap({.cpus = 2, .idle_ns = 0}, {{"verify", "off"}});
  Root<Array<Ptr<Array<char>>>> kept(heap);
  scatter_survivors(heap, kept);
  heap.collect();
  await_committed_below(heap.collector, 40 * kMiB);
}

TYPED_TEST(Release, NeverTakesAByteOfALiveObject) {
  AttachedHeap<TypeParam> heap;
  const Root kept(heap, make_array<Ptr<Array<char>>>(heap, 300));
  Random random(1);
  for (int round = 0; round < (kSanitized ? 2000 : 20'000); ++round) {
    Ptr<Array<char>>& place = (*kept)[random.below(300)];
    if (Array<char>* old = heap.load(place)) {
      ASSERT_EQ(std::count(elements(old), elements(old) + old->size, 'x'), old->size);
      ASSERT_NE(old->size, 0U);
    }
    Array<char>* text = make_array<char>(heap, 1 + random.below(1U << random.below(18)));
    std::memset(elements(text), 'x', text->size);
    heap.store(kept.get(), place, text);
    if (round % 200 == 0) heap.release_memory();
  }
}

TYPED_TEST(Release, AnIdleProgramGetsOneCollectionForEachDrop) {
  for (const std::uint64_t limit_bytes : {std::uint64_t{0}, 256 * kMiB}) {
    AttachedHeap<TypeParam> heap({.heap_limit_bytes = limit_bytes, .idle_ns = kBriefIdleNs});
    const Root kept(heap, make_array<Ptr<Array<char>>>(heap, 2 * kMiB));
    Root in_root(heap, make_array<char>(heap, 32 * kMiB));
    std::optional<Global<Array<char>>> in_global;
    in_global.emplace(heap, make_array<char>(heap, 32 * kMiB));
    Array<char>* in_field = make_array<char>(heap, 32 * kMiB);
    heap.store(kept.get(), (*kept)[0], in_field);
    const auto idle_until_below = [&](std::uint64_t bytes) {
      const BlockingRegion idle(heap.thread());
      await_committed_below(heap.collector, bytes);
    };
    in_root.set(nullptr);
    idle_until_below(90 * kMiB);
    heap.store(kept.get(), (*kept)[0], nullptr);
    idle_until_below(56 * kMiB);
    const BlockingRegion idle(heap.thread());
    in_global.reset();
    await_committed_below(heap.collector, 22 * kMiB);
    const std::uint64_t pauses = heap.world.pause_count();
    usleep(20 * kBriefIdleNs / 1000);
    // At most one cycle is still owed, for the change of the global or the last time it ran.
    EXPECT_LE(heap.world.pause_count(), pauses + 2);
  }
}

TYPED_TEST(Release, AThreadThatWaitsOutsideABlockingRegionOnlyDelaysAnIdleCollection) {
  AttachedHeap<TypeParam> heap({.heap_limit_bytes = 256 * kMiB, .idle_ns = kBriefIdleNs});
  // This thread passes no safepoint until the other has ended, not even that of an allocation.
  std::thread([&] {
    {
      ThreadHeap other(heap.world, heap.collector);
      make_array<char>(other, 32 * kMiB);
    }
    usleep(10 * kBriefIdleNs / 1000);
    ThreadHeap other(heap.world, heap.collector);
    other.safepoint();
  }).join();
  while (heap.collector.usage().committed_bytes > 8 * kMiB) {
    heap.safepoint();
    usleep(1000);
  }
}

// As exit() does to a static collector. The idle collection is by then waiting for this thread.
TYPED_TEST(Release, TheCollectorMayBeDestroyedByAThreadThatIsStillAttached) {
  World world;
  std::optional<TypeParam> collector(
      std::in_place, world,
      CollectorConfig{.heap_limit_bytes = 256 * kMiB, .cpus = 1, .idle_ns = kBriefIdleNs});
  {
    ThreadHeap heap(world, *collector);
    make_array<char>(heap, 32 * kMiB);
  }
  MutatorThread attached(world);
  usleep(5 * kBriefIdleNs / 1000);
  attached.safepoint();
  usleep(5 * kBriefIdleNs / 1000);
  const std::ptrdiff_t threads = threads_of_process();
  collector.reset();
  gc::await_briefly([&] { return threads_of_process() < threads; });
}

// The looks, counted from 1, at which a collection falls due. The heap is large, and nothing is
// allocated.
std::vector<int> due_looks(bool runs, FunctionRef<std::uint64_t(int)> roots_at) {
  gc::IdlePolicy policy;
  std::vector<int> due;
  for (int look = 1; look <= 400; ++look) {
    if (policy.is_quiet(due.size(), 0, 600 * kMiB) && policy.is_due(runs, roots_at(look))) {
      due.push_back(look);
    }
  }
  return due;
}

TEST(IdlePolicy, CollectsLessAndLessOftenUnlessTheRootsSettleAnew) {
  using Looks = std::vector<int>;
  EXPECT_EQ(due_looks(false, [](int) { return 7; }), Looks{2});
  EXPECT_EQ(due_looks(true, [](int) { return 7; }), (Looks{2, 10, 42, 170, 298}));
  EXPECT_EQ(due_looks(true, [](int look) { return look; }), (Looks{2, 10, 42, 170, 298}));
  EXPECT_EQ(due_looks(false, [](int look) { return look < 100 ? 7 : 8; }), (Looks{2, 102}));
}

TEST(IdlePolicy, LeavesABusyProgramAndASmallHeapAlone) {
  gc::IdlePolicy cycling;
  gc::IdlePolicy allocating;
  gc::IdlePolicy small;
  for (std::uint64_t look = 1; look < 10; ++look) {
    EXPECT_FALSE(cycling.is_quiet(look, 0, 600 * kMiB));
    EXPECT_FALSE(allocating.is_quiet(0, look * 10 * kMiB, 600 * kMiB));
    EXPECT_FALSE(small.is_quiet(0, 0, 7 * kMiB));
  }
}

TEST(Residency, GivesBackOnlyWholePagesOfEachSize) {
  for (const std::size_t page_bytes : {4 << 10, 16 << 10, 64 << 10}) {
    if (page_bytes < gc::Reservation::system_page_bytes()) continue;
    const gc::Reservation memory(4 * kMiB, gc::Reservation::Pages::kHuge);
    gc::Residency residency(memory, 4 * kMiB, page_bytes);
    char* bytes = memory.as<char>();
    std::memset(bytes, 'x', 4 * kMiB);
    EXPECT_EQ(residency.release(1, 2 * page_bytes - 1), 0U);
    EXPECT_EQ(residency.release(page_bytes - 1, 3 * page_bytes + 1), 2 * page_bytes);
    EXPECT_EQ(residency.release(page_bytes, 4 * page_bytes), page_bytes);
    EXPECT_EQ(std::count(bytes, bytes + 4 * kMiB, 0), 3 * page_bytes);
    EXPECT_EQ(std::count(bytes + page_bytes, bytes + 4 * page_bytes, 0), 3 * page_bytes);
    residency.use(page_bytes + 1, page_bytes + 2);
    // With huge pages, a region with so few holes gets its huge pages back, which fills the holes.
    EXPECT_EQ(residency.released_bytes(), page_bytes == 4096 ? 0 : 2 * page_bytes);
  }
}

TEST(Residency, RefusesHugePagesForAsLongAsARegionHasManyHoles) {
  const gc::Reservation probe(kMiB, gc::Reservation::Pages::kSparse);
  if (!refuses_huge_pages(probe.as<char>()) || gc::Reservation::system_page_bytes() != 4096) {
    GTEST_SKIP() << "this system has no huge pages of 2 MiB";
  }
  const gc::Reservation memory(64 * kMiB, gc::Reservation::Pages::kHuge);
  gc::Residency residency(memory, 64 * kMiB);
  residency.release(0, 2 * kMiB);
  EXPECT_FALSE(refuses_huge_pages(memory.as<char>()));
  for (std::size_t at = 2 * kMiB; at < 32 * kMiB; at += 2 * kMiB) residency.release(at, at + kMiB);
  residency.use(2 * kMiB, 3 * kMiB);
  EXPECT_TRUE(refuses_huge_pages(memory.as<char>()));
  EXPECT_FALSE(refuses_huge_pages(memory.as<char>() + 32 * kMiB));
  EXPECT_EQ(residency.released_bytes(), 16 * kMiB);
  residency.use(4 * kMiB, 28 * kMiB);
  EXPECT_FALSE(refuses_huge_pages(memory.as<char>()));
  EXPECT_EQ(residency.released_bytes(), 2 * kMiB);
}

}  // namespace
}  // namespace tare::testing
