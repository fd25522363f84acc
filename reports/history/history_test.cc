#include "reports/history/history.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "harness/launch/process.h"
#include "reports/formats/json_reader.h"
#include "reports/history/descriptions.h"
#include "reports/history/trends.h"
#include "reports/testing.h"
#include "runtime/base/files.h"
#include "runtime/base/random.h"

namespace tare::history {
namespace {

using reports::testing::has;

// The run of that day, in which `packets` takes `level` ns, give or take 1%.
results::Results daily_run(unsigned day, double level, const std::string& cpu = "A") {
  const double value = level * (0.99 + Random(day).below(200) / 1e4);
  const Metric wall{.name = "wall_ns",
                    .value = value,
                    .unit = "ns",
                    .better = Better::kLower,
                    .source = Source::kClock,
                    .samples = {value}};
  return {.machine = {{"cpu_model", cpu}, {"memory_bytes", 8e9 + day}, {"noise_max_ns", 1.0 * day}},
          .build = {{"commit", "tares"}, {"project_commit", fmt::format("c{}", day)}},
          .cells = {reports::testing::cell("packets", "compact", "stw", {{"batch", "32"}}, {wall})},
          .started = fmt::format("{}-01-01T00:00:00Z", 2000 + day)};
}

template <class Make>
Runs runs_of(unsigned days, Make make) {
  Runs runs;
  for (unsigned day = days; day > 0; --day) runs.push_back({std::to_string(day), make(day)});
  Inputs inputs;
  return arrange(std::move(runs), inputs);
}

TEST(History, NamesTheRunsThatLostEventsOrAreIncomplete) {
  const Runs runs = runs_of(12, [](unsigned day) {
    results::Results run = daily_run(day, 100);
    run.cells[0].metrics.push_back(
        reports::testing::metric("events_lost", day == 4 || day == 9 ? 50 : 0, "count"));
    if (day == 7) run.missing = {{"other", "0 of 5 repetitions ran"}};
    return run;
  });
  const std::string text = join(describe_events(analyse_history(runs, {})));
  EXPECT_TRUE(has(text, "events lost reached 50 in runs 4 and 9"));
  EXPECT_TRUE(has(text, "The results of run 7 are incomplete."));
}

TEST(History, AnUpgradeOfGoogleBenchmarkIsNoStep) {
  const Runs runs = runs_of(20, [](unsigned day) {
    results::Results run = daily_run(day, day <= 10 ? 100 : 400);
    run.cells[0].family = "Google Benchmark";
    run.cells[0].params = {{"threads", "4"}};
    run.build.push_back({"library_version", day <= 10 ? "v1.8.5" : "v1.9.5"});
    return run;
  });
  const History history = analyse_history(runs, {});
  EXPECT_EQ(history.tested_series(), 1U);
  EXPECT_EQ(history.changes.size(), 0U);
}

TEST(History, NamesTheCommitOfAStepAndWhatElseChangedThere) {
  const Runs runs = runs_of(20, [](unsigned day) {
    results::Results run = daily_run(day, day <= 12 ? 100 : 130);
    run.machine.push_back({"kernel", day <= 12 ? "6.1" : "6.6"});
    if (day > 12) run.cells[0].params.push_back({"added", "later"});
    if (day == 13) run.conformance = {{"tracer", "compact", "order", results::CheckResult::kFail}};
    return run;
  });
  const History history = analyse_history(runs, {});
  ASSERT_EQ(history.changes.size(), 1U);
  EXPECT_NEAR(history.changes[0].to / history.changes[0].from, 1.3, 0.02);
  const std::string text = terminal_text(history);
  EXPECT_TRUE(has(text, "At run 13 (c13), where the setup changed too (kernel: 6.1 to 6.6):"));
  EXPECT_TRUE(has(text, "stw (non-conforming): wall time rose from"));
  EXPECT_TRUE(has(text, "The tracer compact did not conform in run 13."));
  EXPECT_EQ(history.changes[0].verdict(), "worse");
  EXPECT_EQ(analyse_history(runs, {.tolerance = 0.5}).changes.size(), 0U);
}

TEST(History, AnotherMachineIsNoChangeAndHidesNone) {
  const Runs moved = runs_of(
      20, [](unsigned day) { return day <= 10 ? daily_run(day, 100) : daily_run(day, 200, "B"); });
  const History history = analyse_history(moved, {});
  EXPECT_EQ(history.changes.size(), 0U);
  EXPECT_TRUE(
      has(terminal_text(history), "The machine changed at run 11 (c11): cpu model: A to B."));
  EXPECT_EQ(plot_of(history, trends_of(history).at(0)).layers.back().points.at(0).x, 10.5);

  const Runs pooled = runs_of(40, [](unsigned day) {
    return daily_run(day, (day % 2 == 0 ? 100 : 200) * (day <= 20 ? 1 : 0.8),
                     day % 2 == 0 ? "A" : "B");
  });
  const History mixed = analyse_history(pooled, {});
  ASSERT_EQ(mixed.changes.size(), 2U);
  EXPECT_TRUE(
      has(describe_change(mixed, mixed.changes[0]), "since run 19 (c19), which is better."));
}

TEST(History, KeepsACountersMeaningsApart) {
  const Runs runs = runs_of(20, [](unsigned day) {
    results::Results run = daily_run(day, day <= 12 ? 100 : 130);
    Metric& misses = run.cells[0].metrics[0];
    misses.name = "l1d_misses";
    misses.source = Source::kHardware;
    misses.note = day <= 12 ? "event: L1d refills" : "event: L1d load refills";
    return run;
  });
  const History history = analyse_history(runs, {});
  ASSERT_EQ(history.time_series.size(), 2U);
  EXPECT_EQ(describe_metric(history.time_series[1]), "L1d load refills");
  EXPECT_TRUE(history.changes.empty());
}

TEST(History, AMergedCellGoesByItsOwnShardsMachine) {
  const Runs runs = runs_of(20, [](unsigned day) {
    results::Results run = day <= 10 ? daily_run(day, 100) : daily_run(day, 200, "B");
    run.merged = {{1, {{"cpu_model", "A"}}}, {2, std::exchange(run.machine, {})}};
    run.cells[0].shard = 2;
    return run;
  });
  const History history = analyse_history(runs, {});
  EXPECT_EQ(history.tested_series(), 1U);
  EXPECT_EQ(history.changes.size(), 0U);
}

TEST(History, CellsComeGoAndFailAcrossHundredsOfRuns) {
  const Runs runs = runs_of(400, [](unsigned day) {
    results::Results run = daily_run(day, day <= 300 ? 100 : 110);
    if (day == 301) run.cells[0].status = results::Status::kFailed;
    if (day > 100 && day <= 150) {
      run.cells.push_back(daily_run(day, 500).cells[0]);
      run.cells[1].params = {{"batch", "64"}};
    }
    if (day == 7) run.cells.clear();
    return run;
  });
  const History history = analyse_history(runs, {});
  ASSERT_EQ(history.changes.size(), 1U);
  EXPECT_EQ(std::pair(history.changes[0].before.run, history.changes[0].after.run),
            std::pair(299UL, 301UL));
  const std::string text = terminal_text(history);
  EXPECT_TRUE(has(text, "batch=32 did not succeed in run 301."));
  EXPECT_TRUE(has(text, "batch=64 was measured only in runs 101 to 150."));
}

TEST(History, FewRunsAreNotCalledSteady) {
  const Runs runs = runs_of(3, [](unsigned day) { return daily_run(day, 100 * day); });
  const Strings totals = describe_totals(analyse_history(runs, {}));
  ASSERT_EQ(totals.size(), 1U);
  EXPECT_TRUE(has(totals[0], "1 figure could not be tested, which takes 6 runs"));
}

class ReportCommand : public ::testing::Test {
 protected:
  launch::LaunchResult report(Strings arguments) {
    arguments.insert(arguments.begin(), {TARE_BINARY_DIR "/tare", "report", "--out", out});
    return launch::run_process({arguments, /*timeout_s=*/280}, folder);
  }

  ScratchFolder folder;
  std::string out = folder.path() + "/out";
  std::string saved = folder.path() + "/saved";
};

TEST_F(ReportCommand, ReadsAFolderOfRunsInOrderOfTime) {
  for (unsigned day = 1; day <= 14; ++day) {
    const std::string dir = fmt::format("{}/{}", saved, 15 - day);
    make_folders(dir);
    results::write(daily_run(day, day <= 8 ? 100 : 150), dir + "/results.json");
  }
  write_file_atomically(saved + "/package.json", "{}");
  const launch::LaunchResult ended = report({saved, saved + "/3", "--json"});
  ASSERT_EQ(ended.exit_code, 0) << ended.errors;
  const auto json = parse_json(ended.output);
  EXPECT_EQ(json.at("runs").size(), 14U);
  EXPECT_EQ(json.at("warnings").size(), 2U);
  ASSERT_EQ(json.at("changes").size(), 1U);
  EXPECT_EQ(json["changes"][0]["commit"], "c9");
  EXPECT_EQ(json["changes"][0]["previous_commit"], "c8");
  EXPECT_TRUE(has(read_file(out + "/plots/history-wall_ns-packets.csv", 1 << 20), ",change,"));

  EXPECT_TRUE(has(report({saved, "--in-order"}).output, "At run 7 (c8):"));

  write_file_atomically(saved + "/torn.json", R"({"format": "tare-results", )");
  for (const auto& [arguments, cause] : std::vector<std::pair<Strings, std::string>>{
           {{saved}, "torn.json"},
           {{saved + "/1", saved + "/2", "--metric", "wall"}, "a value for 'wall'"},
           {{saved + "/1", saved + "/2", "--tolerance", "-1"}, "no percentage"},
           {{saved + "/1", "--metric", "wall_ns"}, "only one result"},
           {{out + "/plots"}, "has no results.json"}}) {
    const launch::LaunchResult refusal = report(arguments);
    EXPECT_EQ(refusal.exit_code, 2);
    EXPECT_TRUE(has(refusal.errors, cause));
  }
}

TEST_F(ReportCommand, ReadsGoogleBenchmarksFiles) {
  make_folders(saved);
  for (unsigned run = 1; run <= 12; ++run) {
    write_file_atomically(
        fmt::format("{}/run{}.json", saved, run),
        fmt::format(
            R"({{"context": {{"num_cpus": 2, "host_name": "runner{}"}}, "benchmarks": [{{"name": "BM_sort/8",
                        "iterations": 9, "real_time": {}, "cpu_time": 5, "time_unit": "{}",
                        "label": "{} swaps"}}]}})",
            run, run < 7 ? 2000 + run % 2 : 1, run < 7 ? "ns" : "us", run));
  }
  const launch::LaunchResult ended = report({saved, "--metric", "wall_ns"});
  EXPECT_TRUE(has(ended.errors, "so all stay in the order given"));
  EXPECT_TRUE(has(ended.output,
                  "At run 7 (run7.json):\n  - BM_sort/8: wall time fell from 2.00 µs to 1.00 µs"));
  EXPECT_TRUE(has(report({saved + "/run7.json"}).output, "BM_sort/8  1.00 µs"));
  EXPECT_TRUE(
      has(read_file(out + "/report.html", 1 << 22), "One iteration takes 1.00 µs in BM_sort/8."));
}

}  // namespace
}  // namespace tare::history
