#include <gtest/gtest.h>

#include <deque>
#include <mutex>

#include "runtime/base/errors.h"
#include "workloads/events/events_workload.h"
#include "workloads/footprint/footprint_workload.h"
#include "workloads/retention/retention_workload.h"
#include "workloads/retention/survival.h"
#include "workloads/support/testing.h"

namespace tare {
namespace {

using testing::run_workload;
using testing::smoke_config;

enum class Fault : std::uint8_t { kNone, kWrongValue, kSilentDrop, kWrongTask, kHole };
Fault fault = Fault::kNone;

// Keeps exactly the newest 1,000 events, so the right figures are known, or has the fault above.
class NewestThousand {
  struct Stored {
    const EventInfo* event;
    std::vector<FieldValue> fields;  // The shapes' strings are in static storage.
    TaskId task;
  };

 public:
  static constexpr std::string_view kSummary = "a model";
  static constexpr TracerPromises kPromises{};

  struct Writer {
    NewestThousand& tracer;
    TaskId task = kNoTask;

    void switch_task(TaskId next) noexcept { task = next; }
    template <Event E>
    void emit(const E& event) noexcept {
      event.apply([&](auto... fields) { tracer.keep({&E::kInfo, {widen(fields)...}, task}); });
    }
    void emit_on_cpu(const Event auto& event) noexcept { emit(event); }
  };

  explicit NewestThousand(const TracerConfig& /*config*/) {}
  static std::uint64_t read_clock() noexcept { return read_ticks(); }
  Writer attach_thread() { return {*this}; }

  TraceTotals read_back(TraceVisitor visit) {
    std::deque<Stored> shown = newest_;
    if (fault == Fault::kWrongValue) shown[500].fields[1] = widen(1U);
    if (fault == Fault::kWrongTask) ++shown[500].task;
    if (fault == Fault::kSilentDrop || fault == Fault::kHole) shown.erase(shown.end() - 301);
    for (const Stored& stored : shown) {
      visit({.event = stored.event, .fields = stored.fields, .context_id = stored.task});
    }
    return {.lost_events = fault == Fault::kHole ? 1U : 0U, .aged_out_events = aged_out_};
  }

 private:
  void keep(Stored stored) {
    const std::lock_guard lock(mutex_);
    newest_.push_back(std::move(stored));
    if (newest_.size() <= 1000) return;
    newest_.pop_front();
    ++aged_out_;
  }

  std::mutex mutex_;
  std::deque<Stored> newest_;
  std::uint64_t aged_out_ = 0;
};

template <class W>
testing::RecordedTrial run_with(Fault chosen, const testing::SettingValues& values) {
  fault = chosen;
  return run_workload<W, NewestThousand>(smoke_config<W>(values));
}

TEST(EventsWorkload, RunsEveryShapeInBothContexts) {
  for (const char* shape : {"empty", "ints", "string", "packet"}) {
    for (const char* context : {"task", "cpu"}) {
      const auto trial = run_with<EventsWorkload>(
          Fault::kNone,
          {{"shape", shape}, {"context", context}, {"threads", "3"}, {"events", "1001"}});
      EXPECT_EQ(trial.events, 3003U);
      EXPECT_EQ(trial.metrics.at("event_p99_ns").count, 3003U);
      EXPECT_TRUE(trial.metrics.at("clock_ratio").value);
    }
  }
}

TEST(EventsWorkload, AtAFixedRateEmitsRateTimesSecondsAndClaimsNoCost) {
  const auto trial = run_with<EventsWorkload>(Fault::kNone, {{"rate", "2k"}, {"seconds", "0.01"}});
  EXPECT_EQ(trial.events, 20U);
  EXPECT_FALSE(trial.metrics.contains("ns_per_event"));
}

TEST(Microscopes, VoidTheScoreOfATracerThatAltersOrHidesAnEvent) {
  for (const Fault bad : {Fault::kWrongValue, Fault::kSilentDrop}) {
    EXPECT_THROW(run_with<EventsWorkload>(bad, {{"events", "2k"}}), CheckFailure);
    EXPECT_THROW(run_with<FootprintWorkload>(bad, {{"steps", "2k"}}), CheckFailure);
    EXPECT_THROW(run_with<RetentionWorkload>(bad, {{"events", "2k"}}), CheckFailure);
  }
  EXPECT_THROW(run_with<RetentionWorkload>(Fault::kWrongTask, {{"events", "2k"}}), CheckFailure);
}

TEST(FootprintWorkload, ReachesTheSameLineWithAnyTracer) {
  const testing::SettingValues values{{"working_set", "100KiB"}, {"steps", "5000"}};
  const auto traced = run_with<FootprintWorkload>(Fault::kNone, values);
  EXPECT_EQ(traced.checks,
            (run_workload<FootprintWorkload>(smoke_config<FootprintWorkload>(values)).checks));
  EXPECT_EQ(traced.metrics.at("working_set_bytes").value, 102'400);
}

TEST(RetentionWorkload, TheWindowEndsAtTheNewestGap) {
  for (const char* shape : {"ints", "string", "packet"}) {
    const testing::SettingValues values{
        {"shape", shape}, {"events", "3k"}, {"skew", "90"}, {"rate", "500"}};
    const auto whole = run_with<RetentionWorkload>(Fault::kNone, values);
    EXPECT_EQ(whole.metrics.at("retention_events").value, 1000);
    EXPECT_EQ(whole.metrics.at("retention_ns").value, 2e9);
    EXPECT_EQ(run_with<RetentionWorkload>(Fault::kHole, values).metrics["retention_events"].value,
              300);
  }
  EXPECT_THROW(run_with<RetentionWorkload>(Fault::kNone, {{"shape", "empty"}}), UsageError);
}

TEST(RetentionWorkload, TurnsCoverEveryEventAndGiveTheBusiestItsShare) {
  for (const auto& [skew, busiest] : {std::pair{0, 1562U}, {90, 90'000U}, {100, 100'000U}}) {
    std::uint32_t next = 0;
    std::uint32_t by_first = 0;
    for (const retention::Turn& turn : retention::plan_turns(100'000, 64, skew, 1)) {
      ASSERT_EQ(turn.first_event, next);
      next = turn.end_event;
      if (turn.thread == 0) by_first += turn.end_event - turn.first_event;
    }
    EXPECT_EQ(next, 100'000U);
    EXPECT_EQ(by_first, busiest);
  }
}

TEST(RetentionWorkload, SurvivalIsBinnedFromTheNewest) {
  std::vector<bool> survives(600);
  std::fill(survives.end() - 320, survives.end(), true);
  using Row = std::vector<Series::Value>;
  EXPECT_EQ(retention::survival_by_age(survives).rows,
            (std::vector{Row{255.0, 1.0}, Row{511.0, 0.25}, Row{599.0, 0.0}}));
}

}  // namespace
}  // namespace tare
