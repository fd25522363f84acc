#include <gtest/gtest.h>

#include "collectors/moving/moving_collector.h"
#include "harness/subject/bind.h"
#include "harness/subject/cell.h"
#include "harness/subject/figures.h"
#include "runtime/base/errors.h"
#include "tracers/null/null_tracer.h"
#include "tracers/sinks/count_sink.h"
#include "tracers/sinks/off_sink.h"

namespace tare::subject {
namespace {

// Pauses and hits a probe before, inside and after its timed region, or misbehaves as told.
class Scripted {
 public:
  static WorkloadInfo describe() {
    return {.uses_heap = true, .parameters = {{.name = "fault", .value = "none"}}};
  }
  explicit Scripted(const WorkloadConfig& config) : fault_(config.settings.text("fault")) {}
  static MemoryNeeds memory_needs() { return {.live_bytes = 8000}; }

  template <Tracer T, Collector C>
  void run(const Plugins<T, C>& plugins, Trial& trial) {
    ThreadTask task(plugins);
    const auto act = [&](int times) {
      for (int time = 0; time < times; ++time) {
        task.collect();
        TARE_PROBE(rt__run__task, task.id());
      }
    };
    act(2);
    trial.start_timing();
    act(3);
    if (fault_ == "wrong") throw CheckFailure("2 is not 3");
    if (fault_ == "greedy") make_array<char>(task, 20'001);
    if (fault_ != "untimed") trial.stop_timing(3, 0);
    act(4);
    if (fault_ != "unchecked") trial.add_check("checksum", ~std::uint64_t{0});
  }

 private:
  std::string fault_;
};

CellResult run_subject(std::vector<const char*> words) {
  Subject<NullTracer, MovingCollector> subject("null", "moving");
  subject.add_probe_sink<OffSink>("off");
  subject.add_probe_sink<CountSink>("count");
  subject.add_workload<Scripted>("scripted");
  const Arguments arguments = parse_arguments(words);
  return Cell(subject, *chosen_workloads(subject, arguments).front(), arguments).run();
}

Metric metric_named(const CellResult& result, std::string_view name) {
  for (const Metric& metric : result.metrics) {
    if (metric.name == name) return metric;
  }
  return {.reason = "absent"};
}

std::string refusal_of(std::vector<const char*> words) {
  try {
    run_subject(std::move(words));
    return "accepted";
  } catch (const UsageError& error) {
    return error.what() + ("; " + error.fix());
  }
}

TEST(Subject, KnowsALimitThatItsCollectorDoesNotPromise) {
  Subject<NullTracer, MovingCollector> subject("null", "moving");
  subject.add_probe_sink<OffSink>("off");
  subject.add_workload<Scripted>("scripted");
  const auto is_unpromised = [&](bool promised, const char* setting) {
    subject.collector_promises.heap_limit = promised;
    return !Cell(subject, subject.workloads[0], parse_arguments(std::vector{setting}))
                .skip_reason()
                .empty();
  };
  EXPECT_TRUE(is_unpromised(false, "--set=heap=2x"));
  EXPECT_FALSE(is_unpromised(false, "--set=heap=none"));
  EXPECT_FALSE(is_unpromised(true, "--set=heap=2x"));
}

TEST(Subject, MeasuresOnlyTheTimedRegion) {
  const CellResult result = run_subject({"--probes=count"});
  ASSERT_EQ(result.status, results::Status::kOk) << result.reason;
  EXPECT_EQ(metric_named(result, "pause_count").value, 3);
  EXPECT_EQ(metric_named(result, "pause_p99_ns").count, 3U);
  EXPECT_EQ(metric_named(result, "probe_hits").value, 3 + 3 * 3);  // And three for each pause.
  EXPECT_EQ(metric_named(result, "bytes_per_event").reason, "absent");
  EXPECT_EQ(result.checks.at(0).second, (std::uint64_t{1} << 53) - 1);
}

TEST(Subject, AWrongRunGetsNoScore) {
  for (const char* fault : {"--set=fault=wrong", "--set=fault=untimed", "--set=fault=unchecked"}) {
    const CellResult result = run_subject({fault, "--probes=count"});
    EXPECT_EQ(result.status, results::Status::kFailed) << fault;
    EXPECT_TRUE(result.reason.starts_with("check failed: ")) << result.reason;
    EXPECT_TRUE(result.metrics.empty());
  }
}

TEST(Subject, TheHeapLimitMayBeAMultipleOfTheLiveSize) {
  EXPECT_EQ(run_subject({"--set=fault=greedy", "--set=heap=2.5x"}).status,
            results::Status::kOutOfMemory);
  EXPECT_EQ(run_subject({"--set=fault=greedy", "--set=heap=2.6x"}).status, results::Status::kOk);
}

TEST(Subject, RefusalsListWhatIsValid) {
  EXPECT_EQ(refusal_of({"--workload=scriptd"}),
            "there is no workload 'scriptd'; choose from: scripted");
  EXPECT_EQ(refusal_of({"--probes=on"}), "there is no probe sink 'on'; choose from: off, count");
  EXPECT_EQ(refusal_of({"--set=falt=1"}),
            "there is no parameter 'falt'; "
            "choose from: fault, heap, budget, period, headroom");
  for (const char* word : {"--set=heap=0", "--set=heap=x", "--set=budget=1", "--seed=1x", "--set=a",
                           "--set=headroom=0", "--input=file", "stray"}) {
    EXPECT_NE(refusal_of({word}), "accepted") << word;
  }
}

TEST(Subject, ATracerMustAccountForTheTimedEvents) {
  const auto read_back_of_100 = [](std::uint64_t readable, TraceTotals totals) {
    BoundSink<OffSink> sink({});
    Repetition repetition({}, sink);
    repetition.start_timing();
    repetition.stop_timing(1, 100);
    const auto read_back = [&](TraceVisitor visit) {
      for (std::uint64_t event = 0; event < readable; ++event) visit({});
      return totals;
    };
    repetition.add_trace(read_back, {.budget_bytes = 1});
  };
  EXPECT_THROW(read_back_of_100(0, {}), CheckFailure);
  EXPECT_THROW(read_back_of_100(10, {.lost_events = 9, .aged_out_events = 80}), CheckFailure);
  EXPECT_NO_THROW(read_back_of_100(10, {.lost_events = 10, .aged_out_events = 80}));
  EXPECT_NO_THROW(read_back_of_100(10, {}));
}

TEST(Figures, PausePercentilesAreByNearestRank) {
  std::vector<PauseRecord> pauses;
  for (std::uint64_t ns = 200; ns > 0; --ns) pauses.push_back({.start_ns = 10, .duration_ns = ns});
  BoundSink<OffSink> sink({});
  Repetition repetition({}, sink);
  add_pause_figures(pauses, 10, 20, repetition);
  repetition.start_timing();
  repetition.stop_timing(0, 0);
  repetition.add_check("checksum", 0);
  const CellResult result = repetition.finish();
  EXPECT_EQ(metric_named(result, "pause_p50_ns").value, 100);
  EXPECT_EQ(metric_named(result, "pause_p99_ns").value, 198);
  EXPECT_EQ(metric_named(result, "pause_max_ns").value, 200);
  EXPECT_EQ(metric_named(result, "pause_total_ns").value, 20100);
  EXPECT_EQ(metric_named(result, "ns_per_operation").value, std::nullopt);
}

}  // namespace
}  // namespace tare::subject
