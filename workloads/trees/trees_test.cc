#include "workloads/trees/trees.h"

#include <gtest/gtest.h>

#include "runtime/base/errors.h"
#include "workloads/support/testing.h"

namespace tare {
namespace {

using testing::RecordedTrial;

const testing::SmallWorkload<TreesWorkload, testing::WatchedCollector> kTrees{
    .size = {{"live", "256KiB"}, {"churn", "2"}, {"min_churn", "0"}}};

TEST(Trees, StatesItsAllocationsAndRepeatsForASeed) {
  const RecordedTrial trial = kTrees.run({{"workers", "3"}});
  EXPECT_EQ(trial.checks.at("allocations"), trial.allocations);
  EXPECT_EQ(trial.checks.at("retained_objects"), 4U * 4095);
  EXPECT_EQ(kTrees.run({{"workers", "3"}}).checks, trial.checks);
  EXPECT_NE(kTrees.run_with_seed(2, {{"workers", "3"}}).checks, trial.checks);
}

TEST(Trees, SurvivesAMoveAtEveryAllocation) {
  const RecordedTrial trial =
      kTrees.run({{"live", "0"}, {"depth", "9"}, {"churn", "1"}, {"period", "1"}});
  EXPECT_EQ(trial.checks.at("checksum"), fold(0, fold(0, 1023)));
  EXPECT_EQ(trial.metrics.at("stall_max_ns").count, 4U + 1);  // Pieces built, and counted.
}

TEST(Trees, CatchesACollectorThatLosesStores) { kTrees.expect_to_catch_lost_stores(10'000); }

TEST(Trees, FitsNearItsStatedNeedsAndRunsOutOfMemoryBelowThem) {
  kTrees.expect_heap_needs(110, 75);
}

TEST(Trees, RefusesBadParameters) {
  EXPECT_THROW(kTrees.run({{"depth", "8"}}), UsageError);
  EXPECT_THROW(kTrees.run({{"workers", "0"}}), UsageError);
}

}  // namespace
}  // namespace tare
