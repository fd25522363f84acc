// The whole job, from the command line to the report, on the subjects that this build made.
#include <fmt/core.h>

#include "harness/cli/testing/fixture.h"
#include "harness/launch/registry.h"
#include "reports/model/undeclared_traits.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::cli {
namespace {

class RealSubjects : public Tare {
 protected:
  Call run(const std::string& arguments) { return real("run --preset smoke " + arguments); }
};

TEST_F(RealSubjects, TheSmokeSuiteReportsOverheadPausesAndRetention) {
  const Call call = run("");
  ASSERT_EQ(call.exit_code, 0) << call.out << call.err;
  const std::string page = text_of("tare-results/report.html");
  for (const char* plot : {"overhead", "pause", "retention"}) {
    EXPECT_HAS(text_of("tare-results/.tare-report"), fmt::format("plots/{}", plot));
  }
  EXPECT_HAS(page, "<svg");
  Strings checked;
  for (const results::Cell& cell : saved().cells) {
    if (cell.workload == "garbage") {
      add_once(checked, cell.workload);
      EXPECT_GT(metric_of(cell, "pause_count").value, 0) << cell.name;
      EXPECT_DOUBLE_EQ(metric_of(cell, "pause_time_ratio").samples.at(0),
                       metric_of(cell, "pause_total_ns").samples.at(0) /
                           metric_of(cell, "wall_ns").samples.at(0));
    }
    if (cell.workload == "retention" && cell.tracer == "compact") {
      add_once(checked, cell.workload);
      EXPECT_GT(metric_of(cell, "budget_used_ratio").value, 0.9) << cell.name;
    }
  }
  EXPECT_EQ(checked.size(), 2U);
}

TEST_F(RealSubjects, FindTheSmallestHeapAndSweepMultiplesOfTheLeast) {
  const Call call = run("--workload splay --collector stw,concurrent --set heap=min,2min,4min");
  ASSERT_EQ(call.exit_code, 0) << call.out << call.err;
  const results::Results results = saved();
  std::vector<double> smallest;
  for (const results::Cell& cell : results.cells) {
    if (!cell.name.ends_with("heap=min")) continue;
    smallest.push_back(metric_of(cell, "min_heap_bytes").value.value_or(0));
    EXPECT_GT(smallest.back(), kMiB) << "that much is live";
  }
  ASSERT_EQ(smallest.size(), 2U);
  for (const results::Cell& cell : results.cells) {
    if (cell.name.ends_with("heap=min")) continue;
    EXPECT_EQ(metric_of(cell, "heap_limit_bytes").value,
              (cell.name.ends_with("2min") ? 2 : 4) * std::ranges::min(smallest));
    EXPECT_GE(metric_of(cell, "lower_bound_wall_ratio").value, 1);
  }
  EXPECT_HAS(call.out, "How small a heap is enough?");
  EXPECT_HAS(text_of("tare-results/.tare-report"), "plots/time-space-cpu-splay.svg");
  EXPECT_HAS(run("--workload splay --set heap=0.5min").err, "from 1min to 1000min");
}

TEST_F(RealSubjects, EveryTracerPassesEveryWorkload) {
  const Call call = run(
      fmt::format("--workload packets,json,garbage,channels,events,footprint,retention --tracer {}",
                  join(tracers_built_with_concurrent(), ",")));
  ASSERT_EQ(call.exit_code, 0) << call.out << call.err;
  EXPECT_EQ(saved().cells.size(), 7 * tracers_built_with_concurrent().size());
}

// The Go ports spell their metrics in Go, so only this holds them to the table.
TEST_F(RealSubjects, ReportOnlyMetricsThatAgreeWithTheTable) {
  const launch::Registry registry = launch::Registry::load_from(TARE_BINARY_DIR);
  std::size_t checked = 0;
  const auto check = [&](const std::string& arguments) {
    const Call call = run(arguments + " --repetitions 1");
    ASSERT_EQ(call.exit_code, 0) << call.out << call.err;
    for (const results::Cell& cell : saved().cells) {
      for (const Metric& metric : cell.metrics) {
        SCOPED_TRACE(cell.name + " " + metric.name);
        const MetricInfo* row = metrics::find(metric.name);
        ASSERT_NE(row, nullptr);
        // Only the parts of counters, whose names the user chooses, may do without a row.
        EXPECT_EQ(row->is_family(), row->unit.empty() && row->source == Source::kHardware);
        EXPECT_EQ(metric.unit, row->is_family() ? "count" : row->unit);
        const bool is_scheduled = metric.name == metrics::kRequestsPerSecond;
        EXPECT_EQ(metric.better, is_scheduled ? Better::kNeither : row->better);
        ++checked;
      }
    }
  };
  check("--workload events,footprint,retention,packets --tracer compact");
  check("--workload garbage,server --set noise=on --collector " + join(registry.collectors(), ","));
  check("--workload channels --probes count,safepoint,spawns,herd");
  EXPECT_GT(checked, 500U);
}

TEST_F(RealSubjects, DeclareTheTraitsThatTheReleaseKnewByName) {
  ASSERT_EQ(
      run("--workload events,footprint,retention,trees --collector stw --repetitions 1").exit_code,
      0);
  ASSERT_EQ(saved().cells.size(), 7U);
  for (const results::Cell& cell : saved().cells) {
    EXPECT_TRUE(cell.traits.declared) << cell.name;
    EXPECT_EQ(cell.traits.names, results::undeclared_traits(cell.workload, cell.collector));
  }
}

TEST_F(RealSubjects, TheCountSinkSeesTaskSwitchesAndEveryPhaseOfACycle) {
  ASSERT_EQ(run("--workload garbage --collector stw,concurrent --probes count").exit_code, 0);
  std::size_t rows = 0;
  for (const results::Cell& cell : saved().cells) {
    const Series* hits = results::find(cell.series, "probe_hits");
    if (hits == nullptr) continue;
    for (const std::vector<results::Value>& row : hits->rows) {
      const auto& probe = std::get<std::string>(row.at(1));
      if (!probe.starts_with("gc__") && !has(probe, "run") && !has(probe, "pause")) continue;
      // The workload has no finalizers, and the schedule decides who does a cycle's work.
      if (has(probe, "finalizer") || has(probe, "assist") || has(probe, "background")) continue;
      if (has(probe, "lazy") || has(probe, "stall")) continue;
      EXPECT_GT(std::get<double>(row.at(2)), 0) << cell.name << " " << probe;
      ++rows;
    }
  }
  EXPECT_EQ(rows, 2U * 12);
}

TEST_F(RealSubjects, SimulatedCountersFollowTheTimedWork) {
  const Call call =
      run("--workload events --tracer compact --set events=20k,40k --set budget=64KiB --simulate");
  ASSERT_EQ(call.exit_code, 0) << call.out << call.err;
  std::vector<double> instructions;
  for (const results::Cell& cell : saved().cells) {
    EXPECT_EQ(metric_of(cell, "cache_misses").source, Source::kSimulated);
    if (cell.tracer == "compact") instructions.push_back(*metric_of(cell, "instructions").value);
  }
  // Warm-up and the read-back cost far more than the events, and would hide the doubling.
  ASSERT_EQ(instructions.size(), 2U);
  EXPECT_NEAR(instructions[1] / instructions[0], 2, 0.15);
}

TEST_F(RealSubjects, BadInputIsRefusedBeforeAnythingRuns) {
  write("broken.json", "{\"a\": [1,\r\n 2,, 3]}");
  const Call json = run("--workload json --input broken.json");
  EXPECT_EQ(json.exit_code, 2);
  EXPECT_HAS(json.err, "broken.json:2:4");
  EXPECT_EQ(run("--workload packets --input broken.json").exit_code, 2);
  EXPECT_FALSE(path_exists(path("tare-results/results.json")));
}

TEST_F(RealSubjects, AHeapTooSmallIsOutOfMemory) {
  EXPECT_EQ(run("--workload garbage --collector stw,concurrent --set live=16MiB --set heap=0.5x")
                .exit_code,
            1);
  ASSERT_EQ(saved().cells.size(), 2U);
  for (const results::Cell& cell : saved().cells) {
    EXPECT_EQ(cell.status, results::Status::kOutOfMemory) << cell.reason;
  }
}

}  // namespace
}  // namespace tare::cli
