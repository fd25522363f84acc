#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "collectors/epsilon/epsilon_collector.h"
#include "runtime/base/errors.h"
#include "runtime/base/random.h"
#include "runtime/base/units.h"
#include "tare/roots.h"

namespace tare {
namespace {

CollectorConfig warmed(std::string_view size) {
  CollectorConfig config{.settings = Settings(EpsilonCollector::parameters())};
  config.settings.set("warm", size);
  return config;
}

// Returns how many bytes of objects fitted, and why no more did.
std::pair<std::uint64_t, std::string> fill(Heap<EpsilonCollector>& heap, std::size_t object_bytes) {
  for (std::uint64_t total = 0;; total += object_bytes) {
    try {
      make<Array<char>>(heap, object_bytes - sizeof(Array<char>));
    } catch (const OutOfMemory& error) {
      return {total, error.what()};
    }
  }
}

TEST(Epsilon, GivesThreadsZeroedAlignedObjectsThatNeverOverlap) {
  World world;
  EpsilonCollector collector(world, {});
  const auto work = [&](char name) {
    ThreadHeap heap(world, collector);
    Random random(1, name);
    std::vector<std::span<char>> made;
    for (int count = 0; count < 2000; ++count) {
      const std::size_t size = random.below(count % 100 == 0 ? 100'000 : 200);
      Array<char>* array = make_array<char>(heap, size);
      ASSERT_EQ(reinterpret_cast<std::uintptr_t>(array) % kWordBytes, 0U);
      const std::span<char> bytes = made.emplace_back(elements(array), size);
      ASSERT_EQ(std::ranges::count(bytes, 0), size);
      std::ranges::fill(bytes, name);
    }
    heap.collect();
    for (const auto bytes : made) ASSERT_EQ(std::ranges::count(bytes, name), bytes.size());
  };
  const std::jthread other(work, 'a');
  work('b');
}

TEST(Epsilon, UsesAllOfItsLimitAndNoMore) {
  World world;
  EpsilonCollector collector(world, {.heap_limit_bytes = kMiB + 1024});
  ThreadHeap heap(world, collector);
  EXPECT_THROW(make_array<char>(heap, 2 * kMiB), OutOfMemory);
  EXPECT_THAT(fill(heap, 32), testing::Pair(kMiB + 1024, OutOfMemory().what()));
  EXPECT_EQ(collector.usage().committed_bytes, kMiB + 1024);
}

TEST(Epsilon, StopsShortOfWhatTheMachineHadAtTheStart) {
  World world;
  EpsilonCollector collector({}, [] { return std::optional(kGiB); });
  ThreadHeap heap(world, collector);
  EXPECT_THAT(fill(heap, kMiB), testing::Pair(864 * kMiB, testing::HasSubstr("the machine")));
}

TEST(Epsilon, StopsWhenAnotherProcessTakesTheMemory) {
  static std::uint64_t available_bytes = 0;
  available_bytes = 8 * kGiB;
  World world;
  EpsilonCollector collector({}, [] { return std::optional(available_bytes); });
  ThreadHeap heap(world, collector);
  make_array<char>(heap, kMiB - sizeof(Array<char>));
  available_bytes = 100 * kMiB;
  EXPECT_EQ(fill(heap, kMiB).first, 63 * kMiB);
}

TEST(Epsilon, WarmsItsHeapWhenTheFirstThreadAttaches) {
  World world;
  EpsilonCollector collector(world, warmed("8MiB"));
  EXPECT_EQ(collector.usage().committed_bytes, 0U);
  ThreadHeap heap(world, collector);
  void* start = make<Array<char>>(heap, 9 * kMiB - sizeof(Array<char>));
  std::vector<unsigned char> pages(8 * kMiB / getpagesize());
  ASSERT_EQ(mincore(start, 8 * kMiB, pages.data()), 0);
  EXPECT_TRUE(std::ranges::all_of(pages, [](unsigned char page) { return (page & 1) != 0; }));
  std::vector<Metric> metrics;
  collector.report(metrics);
  const auto cold = std::ranges::find(metrics, "gc_cold_bytes", &Metric::name);
  ASSERT_NE(cold, metrics.end());
  EXPECT_EQ(cold->value, kMiB);
}

TEST(Epsilon, WarmsNoMoreThanItMayUse) {
  World world;
  EpsilonCollector collector(warmed("100GiB"), [] { return std::optional(136 * kMiB); });
  const ThreadHeap heap(world, collector);
  EXPECT_EQ(collector.usage().committed_bytes, 3840 * kKiB);
  EXPECT_THROW(EpsilonCollector(world, warmed("hot")), UsageError);
}

}  // namespace
}  // namespace tare
