#include "workloads/fragments/fragments.h"

#include <gtest/gtest.h>

#include "runtime/base/errors.h"
#include "workloads/support/testing.h"

namespace tare {
namespace {

using testing::RecordedTrial;
using testing::WatchedCollector;

WorkloadConfig small_fragments(testing::SettingValues values = {}) {
  values.insert({{"live", "128KiB"}, {"churn", "12"}, {"min_churn", "0"}});
  return testing::smoke_config<FragmentsWorkload>(values);
}

RecordedTrial run_fragments(const WorkloadConfig& config, std::uint64_t heap_limit_bytes = 0) {
  return testing::run_workload<FragmentsWorkload, NullTracer, WatchedCollector>(config,
                                                                                heap_limit_bytes);
}

TEST(Fragments, StatesItsAllocationsAndRepeatsForASeed) {
  WorkloadConfig config = small_fragments({{"workers", "3"}});
  const RecordedTrial trial = run_fragments(config);
  EXPECT_EQ(trial.checks.at("allocations"), trial.allocations);
  EXPECT_EQ(trial.operations, trial.allocations);
  EXPECT_EQ(run_fragments(config).checks, trial.checks);
  config.seed = 2;
  EXPECT_NE(run_fragments(config).checks, trial.checks);
}

TEST(Fragments, ShiftsItsSizeFromPhaseToPhase) {
  // Two phases of one size would allocate twice the blocks of the first, give or take a batch.
  const auto blocks = [](const char* churn) {
    return static_cast<double>(run_fragments(small_fragments({{"churn", churn}})).allocations);
  };
  const double first = blocks("2");
  const double second = blocks("4") - first;
  EXPECT_GT(std::max(first, second) / std::min(first, second), 2);
}

TEST(Fragments, GivesTheSameAnswerWithAMoveAtEveryAllocation) {
  const auto checks = [](const char* period) {
    return run_fragments(small_fragments({{"live", "0"}, {"one_in", "2"}, {"period", period}}))
        .checks;
  };
  EXPECT_EQ(checks("1"), checks("1000000"));
}

TEST(Fragments, CatchesACollectorThatLosesStores) {
  WatchedCollector::forgets_one_in = 100;
  EXPECT_THROW(run_fragments(small_fragments()), CheckFailure);
  WatchedCollector::forgets_one_in = 0;
}

TEST(Fragments, FitsNearItsLiveSizeIfTheCollectorCompacts) {
  const std::uint64_t live_bytes = FragmentsWorkload(small_fragments()).memory_needs().live_bytes;
  EXPECT_NO_THROW(run_fragments(small_fragments(), live_bytes * 11 / 10));
  EXPECT_THROW(run_fragments(small_fragments(), live_bytes * 3 / 4), OutOfMemory);
}

TEST(Fragments, RefusesBadParameters) {
  EXPECT_THROW(run_fragments(small_fragments({{"one_in", "0"}})), UsageError);
  EXPECT_THROW(run_fragments(small_fragments({{"workers", "0"}})), UsageError);
}

}  // namespace
}  // namespace tare
