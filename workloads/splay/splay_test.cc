#include "workloads/splay/splay.h"

#include <gtest/gtest.h>

#include <ranges>
#include <set>

#include "runtime/base/errors.h"
#include "workloads/support/testing.h"

namespace tare {
namespace {

using testing::RecordedTrial;

const testing::SmallWorkload<SplayWorkload, testing::WatchedCollector> kSplay{
    .size = {{"nodes", "40"}, {"churn", "4"}, {"min_churn", "0"}}};

// One worker's checksum, by the same changes to an ordered set.
std::uint64_t modelled_checksum(std::uint64_t seed, std::size_t nodes, int changes) {
  Random random(seed, 0);
  std::set<std::uint64_t> keys;
  while (keys.size() < nodes) keys.insert(random.next() >> 1);
  for (int change = 0; change < changes; ++change) {
    const auto inserted = keys.insert(random.next() >> 1).first;
    keys.erase(inserted == keys.begin() ? inserted : std::prev(inserted));
  }
  std::uint64_t checksum = 0;
  for (const std::uint64_t key : keys | std::views::reverse) checksum = fold(checksum, key);
  return fold(0, checksum);
}

TEST(Splay, EndsWithTheKeysThatAnOrderedSetWould) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const RecordedTrial trial = kSplay.run_with_seed(seed);
    EXPECT_EQ(trial.operations, 160U);
    EXPECT_EQ(trial.checks.at("checksum"), modelled_checksum(seed, 40, 80 + 160));
  }
}

TEST(Splay, SurvivesAMoveAtEveryAllocation) {
  EXPECT_EQ(kSplay.run({{"nodes", "1"}, {"period", "1"}}).checks.at("checksum"),
            modelled_checksum(1, 1, 80 + 80));
}

TEST(Splay, StatesItsAllocationsAndReadsTheClockAfterEachChange) {
  const RecordedTrial trial = kSplay.run({{"workers", "2"}});
  EXPECT_EQ(trial.checks.at("allocations"), trial.allocations);
  EXPECT_EQ(trial.metrics.at("stall_max_ns").count, trial.operations);
  EXPECT_EQ(kSplay.run({{"workers", "2"}, {"period", "499"}}).checks, trial.checks);
}

TEST(Splay, DoesTheSameTimedWorkInARoomierHeap) {
  EXPECT_EQ(kSplay.run({{"headroom", "400"}}).checks, kSplay.run().checks);
}

TEST(Splay, CatchesACollectorThatLosesStores) { kSplay.expect_to_catch_lost_stores(1000); }

TEST(Splay, FitsNearItsStatedNeedsAndRunsOutOfMemoryBelowThem) {
  kSplay.expect_heap_needs(110, 90);
}

TEST(Splay, RefusesBadParameters) {
  EXPECT_THROW(kSplay.run({{"nodes", "0"}}), UsageError);
  EXPECT_THROW(kSplay.run({{"live", "1"}}), UsageError);
  EXPECT_THROW(kSplay.run({{"noise", "maybe"}}), UsageError);
}

}  // namespace
}  // namespace tare
