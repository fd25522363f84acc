#include "workloads/garbage/garbage.h"

#include <gtest/gtest.h>

#include "runtime/base/errors.h"
#include "workloads/fibers/testing.h"
#include "workloads/support/testing.h"

namespace tare {
namespace {

using testing::RecordedTrial;
using testing::WatchedCollector;

const testing::SmallWorkload<GarbageWorkload> kGarbage{
    .size = {{"live", "128KiB"}, {"churn", "2"}, {"min_churn", "0"}, {"fibers", "5"}}};

TEST(Garbage, SmokePresetRetainsAboutTheLiveSize) {
  const RecordedTrial trial = testing::SmallWorkload<GarbageWorkload>().run();
  EXPECT_NEAR(static_cast<double>(trial.checks.at("retained_bytes")), kMiB, 0.1 * kMiB);
  EXPECT_GT(trial.operations, 0U);
  EXPECT_EQ(trial.events, trial.operations + kEventsPerScope * 16);
}

TEST(Garbage, ChecksDependOnTheSeedAndNotOnTheSchedule) {
  const RecordedTrial alone = kGarbage.run();
  EXPECT_EQ(kGarbage.run({{"workers", "3"}}).checks, alone.checks);
  EXPECT_EQ(kGarbage.run({{"workers", "2"}, {"fibers", "40"}}).checks, alone.checks);
  EXPECT_EQ(kGarbage.run({{"headroom", "300"}}).checks, alone.checks);
  EXPECT_NE(kGarbage.run_with_seed(2).checks, alone.checks);
}

TEST(Garbage, SpinnersAllocateNothingAndChangeNoCheck) {
  const RecordedTrial alone = kGarbage.run();
  for (const char* workers : {"1", "2"}) {
    const RecordedTrial trial = kGarbage.run({{"spinners", "2"}, {"workers", workers}});
    EXPECT_EQ(trial.checks, alone.checks);
    EXPECT_EQ(trial.events, alone.events + 2 * kEventsPerScope);
  }
  const RecordedTrial watched = kGarbage.run<WatchedCollector>({{"spinners", "2"}});
  EXPECT_EQ(watched.allocations, alone.checks.at("allocations"));
}

TEST(Garbage, SurvivesAMoveAtEveryAllocation) {
  const auto expected = kGarbage.run({{"live", "32KiB"}, {"churn", "1"}}).checks;
  for (const char* workers : {"1", "3"}) {
    const RecordedTrial trial =
        kGarbage.run({{"live", "32KiB"}, {"churn", "1"}, {"period", "1"}, {"workers", workers}});
    EXPECT_EQ(trial.checks, expected);
  }
}

TEST(Garbage, GeneratorCountsWhatTheParserAllocates) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const garbage::Source source = garbage::generate_source(Random(seed));
    fibers::testing::TestRuntime runtime;
    RecordedTrial recorded;
    testing::TrialRecorder trial(recorded);
    Stalls stalls(trial, StallOptions(kGarbage.config().settings, 1));
    runtime.run(1, [&](fibers::testing::TestFiber& self) {
      const Root tree(self, garbage::Parser(self, stalls, source.text, 7).file());
      self.collect();
      EXPECT_EQ(runtime.collector.usage().live_bytes, source.bytes);
      EXPECT_EQ(garbage::digest_tree(self, tree.get(), 7), source.digest);
      EXPECT_THROW(garbage::digest_tree(self, tree.get(), 8), CheckFailure);
    });
  }
}

TEST(Garbage, CatchesACollectorThatLosesStores) { kGarbage.expect_to_catch_lost_stores(100); }

TEST(Garbage, StatesItsAllocationsAndReadsTheClockWithinTrees) {
  const RecordedTrial trial = kGarbage.run<WatchedCollector>();
  EXPECT_EQ(trial.checks.at("allocations"), trial.allocations);
  EXPECT_GT(trial.metrics.at("stall_max_ns").count, 3 * trial.operations / 2);
}

TEST(Garbage, FitsNearItsStatedNeedsAndRunsOutOfMemoryBelowThem) {
  for (const char* workers : {"1", "3"}) {
    kGarbage.expect_heap_needs(150, 50, {{"workers", workers}});
  }
}

TEST(Garbage, RefusesBadParameters) {
  EXPECT_THROW(kGarbage.run({{"live", "1"}}), UsageError);
  EXPECT_THROW(kGarbage.run({{"workers", "0"}}), UsageError);
  EXPECT_THROW(kGarbage.run({{"fibers", "0"}}), UsageError);
}

}  // namespace
}  // namespace tare
