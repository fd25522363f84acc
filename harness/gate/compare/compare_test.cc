#include "harness/gate/compare/compare.h"

#include <fmt/core.h>

#include "harness/gate/compare/saved.h"
#include "harness/gate/verdict/testing.h"
#include "reports/import/gbench/gbench.h"
#include "runtime/base/files.h"
#include "runtime/base/paths.h"

namespace tare::gate {
namespace {

using results::Results;
using Metrics = std::vector<Metric>;

constexpr const char* kCell = "events/compact/concurrent";

Results run_with(Metrics metrics) { return {.cells = {cell_with(kCell, std::move(metrics))}}; }

Rows compared(const Results& before, const Results& after, const std::string& policy = "") {
  return compare_saved(before, after, {.policy = parse_policy(policy, "p.toml")}).rows;
}

Verdict verdict_of(const Results& before, const Results& after, const std::string& policy = "") {
  return worst_of(compared(before, after, policy));
}

// A run of one benchmark that takes about `ns`.
Results run_taking(double ns) { return run_with({figure("wall_ns", around(ns))}); }

Results run_retaining(const std::vector<double>& events) {
  return run_with({figure("retention_events", events, "count", Better::kHigher)});
}

Verdict verdict_on_times(const std::vector<double>& before, const std::vector<double>& after,
                         const std::string& policy = "") {
  return verdict_of(run_with({figure("wall_ns", before)}), run_with({figure("wall_ns", after)}),
                    policy);
}

TEST(Compare, SteadyRunsAreConvictedOnlyBeyondTheDrift) {
  EXPECT_EQ(verdict_on_times(around(100), around(101)), Verdict::kPass);
  EXPECT_EQ(verdict_on_times(around(100), around(130)), Verdict::kInconclusive);
  EXPECT_EQ(verdict_on_times(around(100), around(150)), Verdict::kRegression);
  EXPECT_EQ(verdict_on_times(around(100), around(110), "drift = 2"), Verdict::kRegression);
}

TEST(Compare, ASwingInOtherBenchmarksWidensASteadyOne) {
  Results before = run_taking(100);
  for (const char* name : {"b", "c"}) {
    before.cells.push_back(cell_with(name, {figure("wall_ns", {100, 130, 180})}));
  }
  Results after = before;
  for (const auto& [time, verdict] :
       {std::pair(101, Verdict::kInconclusive), std::pair(200, Verdict::kInconclusive),
        std::pair(300, Verdict::kRegression)}) {
    after.cells[0].metrics = {figure("wall_ns", around(time))};
    EXPECT_EQ(row_in(compared(before, after), kCell, "wall_ns").verdict, verdict) << time;
  }
}

TEST(Compare, OneRepetitionDecidesOnlyAHugeChangeAndNoTail) {
  EXPECT_EQ(verdict_on_times({100}, {101}), Verdict::kInconclusive);
  EXPECT_EQ(verdict_on_times({100}, {200}), Verdict::kInconclusive);
  EXPECT_EQ(verdict_on_times({100}, {300}), Verdict::kRegression);
  EXPECT_EQ(verdict_of(run_with({figure("pause_p99_ns", {1e5})}),
                       run_with({figure("pause_p99_ns", {1e7})})),
            Verdict::kInconclusive);
}

TEST(Compare, ATailNoLongerThanNewsNoiseIsNotConvicted) {
  const auto run = [](double stall, double noise) {
    return run_with({figure("stall_p99_ns", around(stall)), figure("noise_p99_ns", around(noise))});
  };
  EXPECT_EQ(verdict_of(run(5e4, 1e4), run(4e6, 1e4)), Verdict::kRegression);
  EXPECT_EQ(verdict_of(run(5e4, 1e4), run(4e6, 3e6)), Verdict::kInconclusive);
}

TEST(Compare, AggregatesAreShownButDecideNothing) {
  Results before = run_with({figure("wall_ns", {100})});
  Results after = run_with({figure("wall_ns", {1000})});
  before.cells[0].metrics[0].samples.clear();
  const Row row = compared(before, after).at(0);
  EXPECT_EQ(row.verdict, Verdict::kInconclusive);
  EXPECT_EQ(row.samples, 0);
  EXPECT_EQ(ratio_of(row).value_or(Bounds{}).value, 10);
}

TEST(Compare, WhatIsGivenUpForSpeedFails) {
  const auto run = [](double ns, double lost, double kept, double rss, double pause) {
    return run_with({figure("ns_per_event", around(ns)), figure("clock_ns", around(7)),
                     counter("events_lost", {lost, lost}),
                     figure("retention_events", {kept, kept}, "count", Better::kHigher),
                     figure("peak_rss_bytes", around(rss), "bytes"),
                     figure("pause_p99_ns", around(pause)), figure("pause_max_ns", around(pause))});
  };
  const Rows rows = compared(run(10, 0, 1000, 1e8, 1e5), run(8, 500, 950, 2e8, 1e6));
  for (const char* metric : {"events_lost", "retention_events", "peak_rss_bytes", "pause_p99_ns"}) {
    EXPECT_EQ(row_in(rows, kCell, metric).verdict, Verdict::kRegression) << metric;
  }
  for (const char* metric : {"ns_per_event", "net_ns_per_event", "pause_max_ns"}) {
    EXPECT_EQ(row_in(rows, kCell, metric).verdict, Verdict::kPass) << metric;
  }
  EXPECT_EQ(row_in(rows, kCell, "events_lost").kind, Kind::kExact);
  EXPECT_DOUBLE_EQ(row_in(rows, kCell, "net_ns_per_event").old_value.value_or(0), 3);
}

TEST(Compare, PausesThatStartToGrowWithTheHeapFail) {
  const auto sweep = [](double small, double large) {
    Results results;
    for (const auto& [live, pause] : {std::pair("8MiB", small), std::pair("32MiB", large)}) {
      results.cells.push_back(cell_with(std::string("garbage/null/stw/live=") + live,
                                        {figure("pause_p99_ns", around(pause))}));
      results.cells.back().params = {{"live", live}};
    }
    return results;
  };
  const Row steeper = compared(sweep(4e5, 4e5), sweep(1e5, 4e5)).back();
  EXPECT_EQ(steeper.metric, "pause_p99_ns_slope");
  EXPECT_NEAR(steeper.new_value.value_or(0), 1, 1e-9);
  EXPECT_EQ(steeper.verdict, Verdict::kRegression);
  EXPECT_EQ(verdict_of(sweep(1e5, 4e5), sweep(1.3e5, 5e5)), Verdict::kPass);
  EXPECT_EQ(verdict_of(sweep(2e3, 2e3), sweep(1e3, 8e3)), Verdict::kPass);  // Noise.
  Results here = sweep(4e5, 4e5);
  Results there = sweep(1e5, 4e5);
  here.machine = {{"cpu_model", "A"}};
  there.machine = {{"cpu_model", "B"}};
  EXPECT_EQ(compared(here, there).back().verdict, Verdict::kInconclusive);

  const std::string budget =
      "[[budget]]\nbenchmark = '*=8MiB,32MiB'\nmetric = 'pause_p99_ns_slope'\nmax = 0.5";
  EXPECT_EQ(verdict_of(sweep(4e5, 4e5), sweep(4e5, 4e5), budget), Verdict::kPass);
  EXPECT_EQ(verdict_of(sweep(1e5, 4e5), sweep(1e5, 4e5), budget), Verdict::kRegression);
}

TEST(Compare, AcrossMachinesOnlyExactFiguresAreJudged) {
  const auto run = [](const char* model, double ns, double instructions) {
    Results results = run_with({figure("wall_ns", around(ns)),
                                counter("instructions", {instructions}, Source::kSimulated)});
    results.machine = {{"cpu_model", model}, {"clock_cost_ns", ns}};
    return results;
  };
  const GateResult result = compare_saved(run("A", 100, 1000), run("B", 900, 1000), {});
  EXPECT_EQ(worst_of(result.rows), Verdict::kInconclusive);
  EXPECT_EQ(row_in(result.rows, kCell, "instructions").verdict, Verdict::kPass);
  EXPECT_THAT(result.notices, testing::ElementsAre(HasSubstr("cpu_model A and B")));
  EXPECT_EQ(verdict_of(run("A", 100, 1000), run("B", 900, 1000),
                       "[[rule]]\nmetric = '*_ns'\ngate = false"),
            Verdict::kPass);
  EXPECT_EQ(verdict_of(run("A", 100, 1000), run("B", 100, 1010), "tolerance = 0.5"),
            Verdict::kRegression);
  EXPECT_EQ(verdict_of(run("A", 100, 1000), run("A", 900, 1000)), Verdict::kRegression);
  EXPECT_EQ(
      worst_of(
          compare_saved(run("A", 100, 1000), run("B", 900, 1000), {.same_machine = true}).rows),
      Verdict::kRegression);
}

TEST(Compare, LossesUnderOverloadDriftAsTimingsDo) {
  const auto verdict = [](const std::vector<double>& before, const std::vector<double>& after,
                          const char* new_model = "A") {
    Results old_run = run_with({counter("events_lost", before)});
    Results new_run = run_with({counter("events_lost", after)});
    old_run.machine = {{"cpu_model", "A"}};
    new_run.machine = {{"cpu_model", new_model}};
    return verdict_of(old_run, new_run);
  };
  EXPECT_EQ(verdict({1000}, {1200}), Verdict::kInconclusive);
  EXPECT_EQ(verdict(around(1000), around(1200)), Verdict::kInconclusive);
  EXPECT_EQ(verdict(around(1000), around(2000)), Verdict::kRegression);
  EXPECT_EQ(verdict(around(1000), around(2000), "B"), Verdict::kInconclusive);
  EXPECT_EQ(verdict(around(1000), {0, 0, 0}, "B"), Verdict::kPass);
  EXPECT_EQ(verdict({1000, 1000}, {1200, 1200}, "B"), Verdict::kRegression);
  EXPECT_EQ(verdict({0}, {1}, "B"), Verdict::kRegression);
  EXPECT_EQ(verdict({0, 0, 0}, around(1000), "B"), Verdict::kRegression);
}

// Twenty repetitions, so that the median's interval leaves out the last five.
std::vector<double> mostly(double usual, double rare, std::size_t rare_count) {
  std::vector<double> samples(20 - rare_count, usual);
  samples.resize(20, rare);
  return samples;
}

Verdict verdict_on_budget(const Results& run, const std::string& metric, const std::string& limit) {
  const std::string policy = "[[budget]]\nmetric = '" + metric + "'\n" + limit;
  return worst_of(check_saved(run, {.policy = parse_policy(policy, "p.toml")}).rows);
}

TEST(Compare, ALossInAnyRepetitionCounts) {
  for (const char* metric : {"events_lost", "records_dropped"}) {
    const auto run = [&](const std::vector<double>& counts) {
      return run_with({counter(metric, counts)});
    };
    const auto verdict = [&](const std::vector<double>& before, const std::vector<double>& after) {
      return verdict_of(run(before), run(after));
    };
    const Row row = compared(run(mostly(0, 0, 0)), run(mostly(0, 7, 1))).at(0);
    EXPECT_EQ(row.verdict, Verdict::kRegression);
    EXPECT_EQ(row.new_value, 7);
    EXPECT_THAT(row.notes.at(0), HasSubstr("1 of NEW's 20"));
    EXPECT_EQ(verdict(mostly(0, 7, 2), mostly(0, 7, 1)), Verdict::kPass);
    EXPECT_EQ(verdict(mostly(0, 7, 1), mostly(0, 7, 5)), Verdict::kInconclusive);
    EXPECT_EQ(verdict(mostly(0, 7, 1), mostly(0, 70, 1)), Verdict::kInconclusive);
    EXPECT_EQ(verdict(mostly(0, 7, 1), around(70)), Verdict::kRegression);
    EXPECT_EQ(verdict(around(1000), mostly(1000, 9000, 1)), Verdict::kRegression);
    EXPECT_EQ(verdict_on_budget(run(mostly(0, 7, 1)), metric, "max = 0"), Verdict::kRegression);
    EXPECT_EQ(verdict_on_budget(run(mostly(0, 7, 1)), metric, "max = 7"), Verdict::kPass);
  }
}

TEST(Compare, OneBadRepetitionOfAnExactFigureOrOfAMaximumIsNoPass) {
  const auto kept = [](std::size_t bad) { return run_retaining(mostly(1000, 10, bad)); };
  EXPECT_EQ(verdict_of(kept(0), kept(1)), Verdict::kInconclusive);
  EXPECT_EQ(verdict_on_budget(kept(1), "retention_events", "min = 900"), Verdict::kInconclusive);
  const Results paused = run_with({figure("pause_max_ns", mostly(1e5, 5e7, 1))});
  EXPECT_EQ(verdict_on_budget(paused, "pause_max_ns", "max = '1 ms'"), Verdict::kInconclusive);
  EXPECT_EQ(verdict_on_budget(paused, "pause_max_ns", "max = '60 ms'"), Verdict::kPass);
}

TEST(Compare, AGatedFigureThatNewLacksInWholeOrInPartIsNoPass) {
  const auto verdict = [](const Metric& before, const Metric& after) {
    return verdict_of(run_with({figure("wall_ns", around(100)), before}),
                      run_with({figure("wall_ns", around(99)), after}));
  };
  const Metric instructions = counter("instructions", around(1000), Source::kHardware);
  const Metric bytes = figure("bytes_per_event", {8, 8, 8, 8, 8}, "bytes");
  EXPECT_EQ(verdict(bytes, bytes), Verdict::kPass);
  EXPECT_EQ(verdict(bytes, {.name = bytes.name}), Verdict::kInvalid);
  EXPECT_EQ(verdict(bytes, figure(bytes.name, {8, 8}, "bytes")), Verdict::kInconclusive);
  EXPECT_EQ(verdict(instructions, {.name = "instructions"}), Verdict::kInconclusive);
  EXPECT_EQ(verdict(instructions, counter("instructions", around(1000), Source::kSimulated)),
            Verdict::kInconclusive);
  EXPECT_EQ(
      verdict(counter("cache_misses", around(1000), Source::kHardware), {.name = "cache_misses"}),
      Verdict::kPass);
}

TEST(Compare, AnotherAnswerFromTheSameSeedIsInvalid) {
  Results before = run_taking(100);
  Results after = run_taking(50);
  before.cells[0].checks = {{"checksum", 1}};
  after.cells[0].checks = {{"checksum", 1}, {"added later", 5}};
  EXPECT_EQ(verdict_of(before, after), Verdict::kPass);
  after.cells[0].checks[0].value = 2;
  const Row row = compared(before, after).at(0);
  EXPECT_EQ(row.verdict, Verdict::kInvalid);
  EXPECT_THAT(row.notes.at(0), HasSubstr("checksum is 2, not 1"));
  after.seed = 2;
  EXPECT_EQ(verdict_of(before, after), Verdict::kPass);
}

TEST(Compare, IncompleteResultsAreInvalidOnEitherSide) {
  const Results whole = run_taking(100);
  Results stopped = whole;
  stopped.missing = {{"other", "2 of 5 repetitions ran"}};
  const std::string lenient = "added = ['*']\nremoved = ['*']";
  EXPECT_EQ(verdict_of(whole, stopped, lenient), Verdict::kInvalid);
  EXPECT_EQ(row_in(compared(stopped, whole, lenient), "other", "presence").notes,
            Strings{"OLD is incomplete: 2 of 5 repetitions ran"});
  EXPECT_EQ(verdict_on_budget(whole, "wall_ns", "max = '1 s'"), Verdict::kPass);
  EXPECT_EQ(verdict_on_budget(stopped, "wall_ns", "max = '1 s'"), Verdict::kInvalid);
  EXPECT_EQ(verdict_on_budget(stopped, "wall_ns", "max = '1 s'\nbenchmark = 'other'"),
            Verdict::kInvalid);

  Results shard = whole;
  shard.shard = {1, 2, "plan", {{kCell, 0}}};
  EXPECT_EQ(verdict_of(shard, shard), Verdict::kPass);
  EXPECT_EQ(verdict_of(shard, whole, lenient), Verdict::kInvalid);
}

TEST(Compare, ACellOfAnAbsentShardHasNotVanished) {
  Results part = run_taking(100);
  Results whole = part;
  whole.cells.push_back(part.cells[0]);
  whole.cells[1].name = "other";
  const auto presence = [&] {
    const Row row = row_in(compared(whole, part), "other", "presence");
    EXPECT_EQ(row.verdict, Verdict::kInvalid);
    return row.presence;
  };
  EXPECT_EQ(presence(), Presence::kVanished);
  part.shard = {1, 2, "plan", {{kCell, 0}}};
  EXPECT_EQ(presence(), Presence::kBoth);
  part.shard.reset();
  part.merged.push_back({.index = 1});
  EXPECT_EQ(presence(), Presence::kVanished);
  part.missing = {{"shard 2/2", "it was not merged"}};
  EXPECT_EQ(presence(), Presence::kBoth);
}

// Three repetitions on four threads, as that version of the library writes them.
Results threaded_run(const std::string& version, double real_time) {
  Strings entries;
  for (const double noise : {0.999, 1.0, 1.001}) {
    entries.push_back(fmt::format(
        R"({{"name": "a/threads:4", "threads": 4, "iterations": 8, "real_time": {}, "cpu_time": 9}})",
        noise * real_time));
  }
  const std::string context = version.empty() ? "" : R"("library_version": ")" + version + '"';
  return gbench::from_json(
      fmt::format(R"({{"context": {{{}}}, "benchmarks": [{}]}})", context, join(entries)), "f");
}

TEST(Compare, ThreadedBenchmarksMeanTheSameAcrossVersionsOfGoogleBenchmark) {
  for (const char* early : {"", "v1.8.5"}) {
    EXPECT_EQ(verdict_of(threaded_run(early, 100), threaded_run("v1.9.5", 401)), Verdict::kPass);
    EXPECT_EQ(verdict_of(threaded_run("v1.9.5", 400), threaded_run(early, 300)),
              Verdict::kRegression);
  }
  EXPECT_EQ(verdict_of(threaded_run("v1.9.0", 100), threaded_run("v1.9.5", 400)),
            Verdict::kRegression);
  EXPECT_EQ(verdict_of(threaded_run("v0.0.0", 400), threaded_run("", 300)), Verdict::kInconclusive);
  EXPECT_EQ(verdict_of(threaded_run("v0.0.0", 400), threaded_run("v0.0.0", 300)), Verdict::kPass);
}

TEST(Compare, RetentionThatVariesBeyondItsToleranceDriftsToo) {
  const auto verdict = [](const std::vector<double>& before, const std::vector<double>& after) {
    return verdict_of(run_retaining(before), run_retaining(after));
  };
  EXPECT_EQ(verdict({900, 950, 1000}, {800, 830, 860}), Verdict::kInconclusive);
  EXPECT_EQ(verdict(around(950), {800, 830, 860}), Verdict::kRegression);
}

TEST(Compare, OneSimulationOfSeveralThreadsIsNotExact) {
  const auto verdict = [](const char* workers, double pauses, double instructions) {
    const auto run = [&](double count) {
      Results results = run_with(
          {counter("instructions", {count}, Source::kSimulated), counter("pause_count", {pauses})});
      results.cells[0].params = {{"workers", workers}};
      return results;
    };
    return verdict_of(run(1000), run(instructions));
  };
  EXPECT_EQ(verdict("1", 0, 1050), Verdict::kRegression);
  EXPECT_EQ(verdict("2", 0, 1050), Verdict::kInconclusive);
  EXPECT_EQ(verdict("1", 4, 1050), Verdict::kInconclusive);
  EXPECT_EQ(verdict("2", 0, 1150), Verdict::kRegression);
  EXPECT_EQ(verdict("2", 0, 1010), Verdict::kPass);
}

TEST(Compare, ARunAgainstItselfPassesAndSaysSo) {
  Results aggregates = run_with({figure("wall_ns", {100})});
  aggregates.cells[0].metrics[0].samples.clear();
  for (const Results& run : {aggregates, run_with({figure("wall_ns", {100, 300, 200})})}) {
    const GateResult result = compare_saved(run, run, {});
    EXPECT_EQ(worst_of(result.rows), Verdict::kPass);
    EXPECT_THAT(result.notices, testing::ElementsAre(HasSubstr("not a copy")));
  }
  EXPECT_THAT(compare_saved(run_taking(100), run_taking(101), {}).notices, testing::IsEmpty());
}

TEST(Compare, AMultiplexedCountIsSampledAndSaysThatItIsScaled) {
  Results before = run_with({counter("instructions", {1000, 1000, 1000}, Source::kHardware)});
  before.cells[0].metrics[0].coverage = 0.5;
  const Row row = compared(before, before).at(0);
  EXPECT_EQ(row.kind, Kind::kTiming);
  EXPECT_THAT(row.notes.at(0), HasSubstr("scaled"));
}

TEST(Compare, ACellThatDidNotSucceedOrDidOtherWorkIsInvalid) {
  const Results good = run_with({figure("wall_ns", around(100)), figure("operations", {10})});
  for (const auto status :
       {results::Status::kFailed, results::Status::kOutOfMemory, results::Status::kSkipped}) {
    Results bad = good;
    bad.cells[0].status = status;
    EXPECT_EQ(verdict_of(good, bad), Verdict::kInvalid);
    EXPECT_EQ(verdict_of(bad, good), Verdict::kInvalid);
    const Row both = compared(bad, bad).at(0);
    EXPECT_EQ(both.verdict, Verdict::kInvalid);
    EXPECT_THAT(both.notes.at(0), testing::AllOf(HasSubstr("like OLD"), HasSubstr("--filter")));
    EXPECT_EQ(verdict_of({}, bad, "added = ['*']"), Verdict::kInvalid);
    EXPECT_EQ(worst_of(check_saved(bad, {}).rows), Verdict::kInvalid);
  }
  EXPECT_EQ(verdict_of(good, run_with({figure("wall_ns", {10}), figure("operations", {1})})),
            Verdict::kInvalid);
}

TEST(Compare, StoredConformanceIsGated) {
  const auto run = [](results::CheckResult result, const char* plugin = "compact") {
    Results results = run_taking(100);
    results.conformance = {{.kind = "tracer", .plugin = plugin, .name = "order", .result = result}};
    return results;
  };
  using enum results::CheckResult;
  EXPECT_EQ(compared(run(kPass), run(kPass)).at(0).kind, Kind::kConformance);
  EXPECT_EQ(verdict_of(run(kPass), run(kPass)), Verdict::kPass);
  EXPECT_EQ(verdict_of(run(kPass), run(kFail)), Verdict::kInvalid);
  EXPECT_EQ(verdict_of(run(kFail), run(kPass)), Verdict::kInvalid);
  EXPECT_EQ(verdict_of(run(kPass), run(kNotPromised)), Verdict::kRegression);
  EXPECT_EQ(verdict_of(run(kPass, "unused"), run(kFail, "unused")), Verdict::kPass);
  EXPECT_EQ(verdict_of(run(kPass), run(kSkipped)), Verdict::kInconclusive);
  EXPECT_EQ(verdict_of(run(kPass), run(kPass, "unused")), Verdict::kInconclusive);
}

TEST(Compare, HoldsNewToBudgetsAndToPeers) {
  Results run = run_with({figure("wall_ns", {0.8e6, 0.9e6, 0.95e6})});
  run.cells.push_back(cell_with("events/lttng/concurrent", {figure("wall_ns", around(9e6))}));
  const auto verdict = [&](const char* table, const std::string& lines) {
    const std::string policy =
        table + ("\nbenchmark = '*/compact/*'\nmetric = 'wall_ns'\n" + lines);
    return worst_of(check_saved(run, {.policy = parse_policy(policy, "p.toml")}).rows);
  };
  EXPECT_EQ(verdict("[[budget]]", "max = '1 ms'"), Verdict::kPass);
  EXPECT_EQ(verdict("[[budget]]", "max = '850 us'"), Verdict::kInconclusive);
  EXPECT_EQ(verdict("[[budget]]", "max = '0.5 ms'"), Verdict::kRegression);
  EXPECT_EQ(verdict("[[budget]]", "min = '1 ms'"), Verdict::kRegression);
  EXPECT_EQ(verdict("[[ratio]]", "peer = 'lttng'\nmax = 0.2"), Verdict::kPass);
  EXPECT_EQ(verdict("[[ratio]]", "peer = '*/lttng/*'\nmax = '5%'"), Verdict::kRegression);
  EXPECT_EQ(verdict("[[ratio]]", "peer = 'quill'\nmax = 1"), Verdict::kInvalid);

  run.cells[0].metrics = {figure("wall_ns", {9.1e6})};  // One repetition decides no close call.
  EXPECT_EQ(verdict("[[ratio]]", "peer = 'lttng'\nmax = 0.9"), Verdict::kInconclusive);
  EXPECT_EQ(verdict("[[budget]]", "max = '10 ms'"), Verdict::kInconclusive);
  EXPECT_EQ(verdict("[[budget]]", "max = '20 ms'"), Verdict::kPass);
  EXPECT_EQ(verdict("[[budget]]", "max = '4 ms'"), Verdict::kRegression);
}

TEST(Saved, AFolderGivesItsResultsOrItsBenchmarkFiles) {
  const ScratchFolder scratch;
  const std::string folder = scratch.path() + "/odd [name]*";
  make_folders(folder);
  EXPECT_THAT(refusal_of([&] { read_saved(folder); }), HasSubstr("has no results.json"));
  write_file_atomically(folder + "/a.json", R"({"benchmarks": [{"name": "x"}, {"name": "y"}]})");
  write_file_atomically(folder + "/b.json", R"({"benchmarks": [{"name": "y"}]})");
  write_file_atomically(folder + "/other.json", "[]");
  Strings names;
  for (const results::Cell& cell : read_saved(folder).cells) add_once(names, cell.name);
  EXPECT_EQ(names, (Strings{"x", "a.json:y", "b.json:y"}));
  for (const char* left_by_a_crash : {"", "demo 1.2\n", R"({"context": {"date": )"}) {
    write_file_atomically(folder + "/c.json", left_by_a_crash);
    EXPECT_THAT(refusal_of([&] { read_saved(folder); }), HasSubstr("c.json"));
  }
  results::write(run_with({}), folder + "/results.json");
  EXPECT_EQ(read_saved(folder).cells.at(0).name, kCell);
  EXPECT_THAT(refusal_of([] { read_saved("/bin/sh"); }), HasSubstr("tare gate"));
}

}  // namespace
}  // namespace tare::gate
