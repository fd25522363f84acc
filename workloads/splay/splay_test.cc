#include "workloads/splay/splay.h"

#include <gtest/gtest.h>

#include <ranges>
#include <set>

#include "runtime/base/errors.h"
#include "workloads/support/testing.h"

namespace tare {
namespace {

using testing::RecordedTrial;
using testing::SettingValues;
using testing::WatchedCollector;

WorkloadConfig small_splay(SettingValues values = {}) {
  values.insert({{"nodes", "40"}, {"churn", "4"}, {"min_churn", "0"}});
  return testing::smoke_config<SplayWorkload>(values);
}

RecordedTrial run_splay(const WorkloadConfig& config, std::uint64_t heap_limit_bytes = 0) {
  return testing::run_workload<SplayWorkload, NullTracer, WatchedCollector>(config,
                                                                            heap_limit_bytes);
}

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
  WorkloadConfig config = small_splay();
  for (config.seed = 1; config.seed <= 3; ++config.seed) {
    const RecordedTrial trial = run_splay(config);
    EXPECT_EQ(trial.operations, 160U);
    EXPECT_EQ(trial.checks.at("checksum"), modelled_checksum(config.seed, 40, 80 + 160));
  }
}

TEST(Splay, SurvivesAMoveAtEveryAllocation) {
  EXPECT_EQ(run_splay(small_splay({{"nodes", "1"}, {"period", "1"}})).checks.at("checksum"),
            modelled_checksum(1, 1, 80 + 80));
}

TEST(Splay, StatesItsAllocationsAndReadsTheClockAfterEachChange) {
  const RecordedTrial trial = run_splay(small_splay({{"workers", "2"}}));
  EXPECT_EQ(trial.checks.at("allocations"), trial.allocations);
  EXPECT_EQ(trial.metrics.at("stall_max_ns").count, trial.operations);
  EXPECT_EQ(run_splay(small_splay({{"workers", "2"}, {"period", "499"}})).checks, trial.checks);
}

TEST(Splay, DoesTheSameTimedWorkInARoomierHeap) {
  EXPECT_EQ(run_splay(small_splay({{"headroom", "400"}})).checks, run_splay(small_splay()).checks);
}

TEST(Splay, CatchesACollectorThatLosesStores) {
  WatchedCollector::forgets_one_in = 1000;
  EXPECT_THROW(run_splay(small_splay()), CheckFailure);
  WatchedCollector::forgets_one_in = 0;
}

TEST(Splay, FitsNearItsStatedNeedsAndRunsOutOfMemoryBelowThem) {
  const std::uint64_t live_bytes = SplayWorkload(small_splay()).memory_needs().live_bytes;
  EXPECT_NO_THROW(run_splay(small_splay(), live_bytes * 11 / 10));
  EXPECT_THROW(run_splay(small_splay(), live_bytes * 9 / 10), OutOfMemory);
}

TEST(Splay, RefusesBadParameters) {
  EXPECT_THROW(run_splay(small_splay({{"nodes", "0"}})), UsageError);
  EXPECT_THROW(run_splay(small_splay({{"live", "1"}})), UsageError);
  EXPECT_THROW(run_splay(small_splay({{"noise", "maybe"}})), UsageError);
}

}  // namespace
}  // namespace tare
