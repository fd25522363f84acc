#include "workloads/trees/trees.h"

#include <gtest/gtest.h>

#include "runtime/base/errors.h"
#include "workloads/support/testing.h"

namespace tare {
namespace {

using testing::RecordedTrial;
using testing::SettingValues;
using testing::WatchedCollector;

WorkloadConfig small_trees(SettingValues values = {}) {
  values.insert({{"live", "256KiB"}, {"churn", "2"}, {"min_churn", "0"}});
  return testing::smoke_config<TreesWorkload>(values);
}

RecordedTrial run_trees(const WorkloadConfig& config, std::uint64_t heap_limit_bytes = 0) {
  return testing::run_workload<TreesWorkload, NullTracer, WatchedCollector>(config,
                                                                            heap_limit_bytes);
}

TEST(Trees, StatesItsAllocationsAndRepeatsForASeed) {
  WorkloadConfig config = small_trees({{"workers", "3"}});
  const RecordedTrial trial = run_trees(config);
  EXPECT_EQ(trial.checks.at("allocations"), trial.allocations);
  EXPECT_EQ(trial.checks.at("retained_objects"), 4U * 4095);
  EXPECT_EQ(run_trees(config).checks, trial.checks);
  config.seed = 2;
  EXPECT_NE(run_trees(config).checks, trial.checks);
}

TEST(Trees, SurvivesAMoveAtEveryAllocation) {
  const RecordedTrial trial =
      run_trees(small_trees({{"live", "0"}, {"depth", "9"}, {"churn", "1"}, {"period", "1"}}));
  EXPECT_EQ(trial.checks.at("checksum"), fold(0, fold(0, 1023)));
  EXPECT_EQ(trial.metrics.at("stall_max_ns").count, 4U + 1);  // Pieces built, and counted.
}

TEST(Trees, CatchesACollectorThatLosesStores) {
  WatchedCollector::forgets_one_in = 10'000;
  EXPECT_THROW(run_trees(small_trees()), CheckFailure);
  WatchedCollector::forgets_one_in = 0;
}

TEST(Trees, FitsNearItsStatedNeedsAndRunsOutOfMemoryBelowThem) {
  const std::uint64_t live_bytes = TreesWorkload(small_trees()).memory_needs().live_bytes;
  EXPECT_NO_THROW(run_trees(small_trees(), live_bytes * 11 / 10));
  EXPECT_THROW(run_trees(small_trees(), live_bytes * 3 / 4), OutOfMemory);
}

TEST(Trees, RefusesBadParameters) {
  EXPECT_THROW(run_trees(small_trees({{"depth", "8"}})), UsageError);
  EXPECT_THROW(run_trees(small_trees({{"workers", "0"}})), UsageError);
}

}  // namespace
}  // namespace tare
