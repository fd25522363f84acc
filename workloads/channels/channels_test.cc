#include "workloads/channels/channels.h"

#include <gtest/gtest.h>

#include <atomic>

#include "runtime/base/errors.h"
#include "workloads/fibers/testing.h"
#include "workloads/support/testing.h"

namespace tare {
namespace {

using testing::RecordedTrial;

const testing::SmallWorkload<ChannelsWorkload> kChannels;

// Now and then hands a parked fiber a message that is one bit off.
class GarblingCollector : public MovingCollector {
 public:
  using MovingCollector::MovingCollector;

  class Mutator : public MovingCollector::Mutator {
   public:
    using MovingCollector::Mutator::Mutator;
    void store_root(void** slot, void* value) noexcept {
      // The first stores are of the channels' buffers.
      if (++stores_ == 1000) static_cast<channels::Message*>(value)->value ^= 1;
      *slot = value;
    }

   private:
    int stores_ = 0;
  };
};

std::atomic<std::uint64_t> events_counted{0};

struct EventCounter : NullTracer {
  using NullTracer::NullTracer;

  struct Writer : NullTracer::Writer {
    void emit(const auto& /*event*/) noexcept { ++events_counted; }
  };
  static Writer attach_thread() { return {}; }
};

TEST(Channels, ChecksumDependsOnTheSeedAndNotOnTheSchedule) {
  const RecordedTrial alone = kChannels.run();
  EXPECT_EQ(alone.operations, 5000U);
  EXPECT_EQ(kChannels.run({{"workers", "3"}}).checks, alone.checks);
  EXPECT_NE(kChannels.run_with_seed(2).checks, alone.checks);
}

TEST(Channels, SurvivesAMoveAtEveryAllocation) {
  const auto expected = kChannels.run({{"fibers", "24"}, {"messages", "100"}}).checks;
  for (const char* workers : {"1", "3"}) {
    const RecordedTrial trial = kChannels.run(
        {{"fibers", "24"}, {"messages", "100"}, {"period", "1"}, {"workers", workers}});
    EXPECT_EQ(trial.checks, expected);
    // Several workers may share one collection, so their count depends on the schedule.
    EXPECT_GT(trial.pauses, std::string_view(workers) == "1" ? 100U : 0U);
  }
}

TEST(Channels, HoldsManyFibersAndReportsStalls) {
  const RecordedTrial trial =
      kChannels.run({{"fibers", std::to_string(fibers::testing::kManyFibers)},
                     {"messages", "30000"},
                     {"period", "100000"},
                     {"workers", "2"}});
  EXPECT_EQ(trial.operations, 30'000U);
  EXPECT_GT(trial.pauses, 0U);
  EXPECT_TRUE(trial.metrics.at("stall_max_ns").value);
}

TEST(Channels, PlanUsesEveryFiberAndMessage) {
  for (const std::uint32_t fibers : {10U, 19U, 1024U, 100'000U}) {
    const channels::Plan plan(1, fibers, 777);
    std::uint32_t used = plan.teams();
    std::uint32_t messages = 0;
    for (std::uint32_t pipeline = 0; pipeline < plan.pipelines(); ++pipeline) {
      used += plan.stages(pipeline);
      messages += plan.messages(pipeline, channels::kTimed);
    }
    EXPECT_EQ(used, fibers);
    EXPECT_EQ(messages, 777U);
  }
}

TEST(Channels, ReportsTheEventsItEmits) {
  // Fewer messages than pipelines, and a warm-up of one for each of the 15. Each of the 50 fibers
  // opens a scope before the timed region and closes it after.
  events_counted = 0;
  const RecordedTrial trial = kChannels.run<MovingCollector, EventCounter>({{"messages", "7"}});
  EXPECT_EQ(trial.events, 7U * 6);
  EXPECT_EQ(events_counted, trial.events + 15 * 6 + 50 * 2);
}

TEST(Channels, CatchesAGarbledMessage) {
  EXPECT_THROW(kChannels.run<GarblingCollector>(), CheckFailure);
}

TEST(Channels, FitsNearItsStatedNeedsAndRunsOutOfMemoryFarBelowThem) {
  for (const char* workers : {"1", "3"}) {
    kChannels.expect_heap_needs(125, 5, {{"workers", workers}, {"messages", "1000"}});
  }
}

TEST(Channels, RefusesTooFewFibers) { EXPECT_THROW(kChannels.run({{"fibers", "9"}}), UsageError); }

}  // namespace
}  // namespace tare
