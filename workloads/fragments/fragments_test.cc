#include "workloads/fragments/fragments.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "runtime/base/errors.h"
#include "workloads/support/testing.h"

namespace tare {
namespace {

using testing::RecordedTrial;

const testing::SmallWorkload<FragmentsWorkload, testing::WatchedCollector> kFragments{
    .size = {{"live", "128KiB"}, {"churn", "12"}, {"min_churn", "0"}}};

TEST(Fragments, StatesItsAllocationsAndRepeatsForASeed) {
  const RecordedTrial trial = kFragments.run({{"workers", "3"}});
  EXPECT_EQ(trial.checks.at("allocations"), trial.allocations);
  EXPECT_EQ(trial.operations, trial.allocations);
  EXPECT_EQ(kFragments.run({{"workers", "3"}}).checks, trial.checks);
  EXPECT_NE(kFragments.run_with_seed(2, {{"workers", "3"}}).checks, trial.checks);
}

TEST(Fragments, ShiftsItsSizeFromPhaseToPhase) {
  // Two phases of one size would allocate twice the blocks of the first, give or take a batch.
  const auto blocks = [](const char* churn) {
    return static_cast<double>(kFragments.run({{"churn", churn}}).allocations);
  };
  const double first = blocks("2");
  const double second = blocks("4") - first;
  EXPECT_GT(std::max(first, second) / std::min(first, second), 2);
}

TEST(Fragments, GivesTheSameAnswerWithAMoveAtEveryAllocation) {
  const auto checks = [](const char* period) {
    return kFragments.run({{"live", "0"}, {"one_in", "2"}, {"period", period}}).checks;
  };
  EXPECT_EQ(checks("1"), checks("1000000"));
}

TEST(Fragments, DoesTheSameTimedWorkInARoomierHeap) {
  EXPECT_EQ(kFragments.run({{"headroom", "400"}}).checks, kFragments.run().checks);
}

TEST(Fragments, CatchesACollectorThatLosesStores) { kFragments.expect_to_catch_lost_stores(100); }

TEST(Fragments, FitsNearItsLiveSizeIfTheCollectorCompacts) {
  kFragments.expect_heap_needs(110, 75);
}

TEST(Fragments, RefusesBadParameters) {
  EXPECT_THROW(kFragments.run({{"one_in", "0"}}), UsageError);
  EXPECT_THROW(kFragments.run({{"workers", "0"}}), UsageError);
}

}  // namespace
}  // namespace tare
