#include <sched.h>

#include <algorithm>

#include "harness/cli/testing/fixture.h"

namespace tare::cli {
namespace {

TEST_F(Tare, RunsTheDefaultsAgainstAnAddedBaseline) {
  const Call call = tare("run --workload toy");
  ASSERT_EQ(call.exit_code, 0) << call.err;
  ASSERT_EQ(saved_names(), (Strings{"toy/null/concurrent", "toy/slow/concurrent"}));
  const results::Results results = saved();
  const results::Cell& cell = results.cells[1];
  EXPECT_EQ(metric_of(cell, "overhead_ratio").samples, std::vector(8, 1.5));
  EXPECT_EQ(metric_of(cell, "cache_misses").reason, "no PMU");
  EXPECT_EQ(results::find(cell.params, "size")->value, "10");
  EXPECT_EQ(cell.series[0].columns, (Strings{"repetition", "kind"}));
  EXPECT_EQ(cell.series[0].rows[4][0], results::Value(5.0));
  EXPECT_EQ(results.command, "tare run --workload toy");
  EXPECT_EQ(results::find(results.build, "compiler")->value, results::Value("fake 1.0"));
  EXPECT_NE(results::find(results.machine, "kernel"), nullptr);
  EXPECT_HAS(call.out, "Report: tare-results/report.html");
  EXPECT_TRUE(path_exists(path("tare-results/report.html")));
  EXPECT_FALSE(anything_left());
}

TEST_F(Tare, SweepsAKeyOnlyWhereItIsDeclared) {
  ASSERT_EQ(
      tare("run --workload toy,plain --tracer slow --probes off,tally --set depth=1,2 --set size=3 "
           "--preset smoke")
          .exit_code,
      0);
  EXPECT_EQ(
      saved_names(),
      (Strings{"toy/null/concurrent/size=3", "toy/slow/concurrent/depth=1/size=3",
               "toy/slow/concurrent/tally/depth=1/size=3", "toy/slow/concurrent/depth=2/size=3",
               "toy/slow/concurrent/tally/depth=2/size=3", "plain/null/concurrent",
               "plain/slow/concurrent/depth=1", "plain/slow/concurrent/tally/depth=1",
               "plain/slow/concurrent/depth=2", "plain/slow/concurrent/tally/depth=2"}));
  EXPECT_EQ(logged("run").size(), 10U);
}

TEST_F(Tare, InterleavesInAnOrderThatTheSeedFixes) {
  const auto order = [&](const std::string& seed) {
    write("log", "");
    tare("run --workload toy --tracer slow,counts --repetitions 6 --seed " + seed);
    return logged("run");
  };
  const Strings first = order("1");
  ASSERT_EQ(first.size(), 18U);
  const Strings cells{"null 10", "slow 10", "counts 10"};
  for (auto round = first.begin(); round != first.end(); round += 3) {
    EXPECT_TRUE(std::is_permutation(round, round + 3, cells.begin()));
  }
  EXPECT_EQ(order("1"), first);
  EXPECT_NE(order("2"), first);
  EXPECT_EQ(saved().cells[0].checks[0].value, 12U);
}

TEST_F(Tare, WarmsUpEveryCellFirstAndRecordsNoneOfIt) {
  ASSERT_EQ(tare("run --workload toy --repetitions 3 --warmup 2").exit_code, 0);
  const Strings runs = logged("run");
  ASSERT_EQ(runs.size(), 10U);
  EXPECT_EQ(Strings(runs.begin(), runs.begin() + 4),
            (Strings{"null 10", "null 10", "slow 10", "slow 10"}));
  EXPECT_EQ(metric_of(saved().cells[1], "wall_ns").samples.size(), 3U);
  EXPECT_HAS(tare("run --workload toy --repetitions 3 --resume").err, "warmup=2");

  write("log", "");
  write("s.toml", "[[run]]\nworkload = 'toy'\ntracer = 'fails'\nrepetitions = 1\nwarmup = 3");
  EXPECT_EQ(tare("run --suite s.toml").exit_code, 1);
  EXPECT_HAS(saved().cells[1].reason, "in a warm-up: wrong sum");
  EXPECT_EQ(logged("run"), (Strings{"null 10", "null 10", "null 10", "fails 10", "null 10"}));
}

TEST_F(Tare, PrintsOnlyTheResultsWithJson) {
  const Call call = tare("run --workload toy --preset smoke --json --out 'a b/c'");
  EXPECT_EQ(results::from_json(call.out, "standard output"), saved("a b/c/results.json"));
  EXPECT_EQ(logged("run")[0].substr(4), " 2");
}

TEST_F(Tare, ShowsASubjectsNoticeOnce) {
  const Call call = tare("run --workload toy --set size=404 --preset smoke");
  EXPECT_HAS(call.err, "the input is odd");
  EXPECT_EQ(call.err.find("the input is odd"), call.err.rfind("the input is odd"));
  EXPECT_EQ(call.err.find("chatter"), std::string::npos);
}

TEST_F(Tare, PinsSubjectsToTheChosenCpus) {
  const std::string cpu = std::to_string(sched_getcpu());
  ASSERT_EQ(tare("run --workload plain --repetitions 1 --cpus " + cpu).exit_code, 0);
  const results::Results results = saved();
  EXPECT_EQ(metric_of(results.cells[0], "cpus").value, 1);
  EXPECT_EQ(results::find(results.machine, "cpus")->value, results::Value(cpu));
}

TEST_F(Tare, RefusesAWrongCallBeforeTouchingAnything) {
  write("bad.toml", "workload = 'toy'\n[[run]]\ntracer = 'slwo'\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"rnu", "no command 'rnu'\n  choose from: run, "},
      {"run --worklaod toy", "no flag '--worklaod'\n  choose from: --workload, "},
      {"run --workload", "--workload needs a value"},
      {"run --seed 1 --seed 2", "--seed is given twice"},
      {"run --simulate=maybe", "one of: false, auto, true"},
      {"run --workload toy plain", "unexpected argument 'plain'"},
      {"run --workload plane", "no workload 'plane'\n  choose from: plain, toy"},
      {"run --workload toy --tracer slwo", "no tracer 'slwo'\n  choose from: slow, "},
      {"run --workload toy --collector othre", "choose from: other, concurrent"},
      {"run --workload toy --probes taly", "choose from: tally, off"},
      {"run --workload toy --set dept=1", "no parameter 'dept'\n  choose from: depth, "},
      {"run --workload toy --preset ful", "choose from: full, "},
      {"run --workload toy --collector other", "tare_add_subject(TRACER slow COLLECTOR other)"},
      {"run --workload toy --tracer peer", "apt install libpeer-dev"},
      {"run --workload toy --set size=1,big",
       "parameter 'size' cannot be 'big'\n  it takes a number"},
      {"run --workload toy --set size=1,", "a value of 'size' is missing"},
      {"run --workload toy --repetitions 0", "--repetitions cannot be '0'"},
      {"run --workload toy --cpus 1023", "CPU 1023"},
      {"run --workload toy --input absent", "absent: cannot read"},
      {"run --workload toy --input /dev/null", "a pipe or a device"},
      {"run --workload plain --input log", "takes no --input"},
      {"run --workload toy --out log", "log: cannot make the folder"},
      {"run --workload toy --set size=$(seq -s, 200) --set depth=$(seq -s, 200)",
       "more than 10000 cells"},
      {"run --input log", "--input needs a workload"},
      {"run --suite bad.toml", "bad.toml:3: there is no tracer 'slwo'"},
      {"report", "tare-results: there is no such file"},
      {"report log", "log"}};
  for (const auto& [arguments, message] : cases) EXPECT_HAS(refusal(arguments), message);
  EXPECT_FALSE(path_exists(path("tare-results")));
  EXPECT_EQ(logged("run"), Strings{});
}

TEST_F(Tare, SkipsWhatWouldNotFitInMemory) {
  ASSERT_EQ(
      tare("run --workload toy --tracer null --set memory=1,900TiB --repetitions 1").exit_code, 0);
  const results::Cell cell = saved().cells.at(1);
  EXPECT_EQ(cell.status, results::Status::kSkipped);
  EXPECT_HAS(cell.reason, "900 TiB");
  EXPECT_EQ(logged("run").size(), 1U);
}

constexpr const char* kSuite = R"(
repetitions = 2
[[run]]
workload = "toy"
tracer = ["slow", "peer"]
set.depth = 3
input = "data.bin"
[[run]]
workload = ["toy", "plain"]
tracer = "null"
preset = "smoke"
)";

TEST_F(Tare, RunsASuiteWithoutItsUnavailablePeers) {
  write("suites/s.toml", kSuite);
  write("suites/data.bin", "data");
  const Call call = tare("run --suite suites/s.toml");
  ASSERT_EQ(call.exit_code, 0) << call.err;
  EXPECT_HAS(call.err, "left out: the tracer 'peer' is unavailable");
  EXPECT_EQ(saved_names(), (Strings{"toy/null/concurrent/input=suites/data.bin",
                                    "toy/slow/concurrent/depth=3/input=suites/data.bin",
                                    "toy/null/concurrent/preset=smoke", "plain/null/concurrent"}));
  EXPECT_EQ(logged("run").size(), 8U);
}

TEST_F(Tare, LetsFlagsNarrowAndOverrideASuite) {
  write("s.toml", kSuite);
  write("data.bin", "data");
  ASSERT_EQ(tare("run --suite s.toml --workload plain --tracer counts --repetitions 1").exit_code,
            0);
  EXPECT_EQ(saved_names(), (Strings{"plain/null/concurrent", "plain/counts/concurrent"}));
  EXPECT_EQ(logged("run").size(), 2U);
  const Call call = tare("run --suite s.toml --collector other");
  EXPECT_EQ(call.exit_code, 0);
  EXPECT_HAS(call.err, "left out: tracer 'slow' with collector 'other' is not built");
}

TEST_F(Tare, SimulatesTheTimedRegionAndKeepsItOutOfTheTimings) {
  if (find_program("valgrind").empty()) GTEST_SKIP() << "valgrind is not installed";
  write("s.toml",
        "workload = 'toy'\ntracer = 'counts'\nset.size = 4\nrepetitions = 1\nsimulate = 'auto'");
  const Call call = tare("run --suite s.toml");
  ASSERT_EQ(call.exit_code, 0) << call.err;
  const results::Results results = saved();
  const Metric& misses = metric_of(results.cells[0], "cache_misses");
  EXPECT_NEAR(misses.value.value_or(0), 65536, 20);  // 4 MiB of 64-byte lines.
  EXPECT_EQ(misses.source, Source::kSimulated);
  EXPECT_HAS(misses.note, "8 MiB");
  EXPECT_EQ(metric_of(results.cells[0], "wall_ns").samples, std::vector{1000.0});
  EXPECT_EQ(metric_of(results.cells[1], "cache_misses").source, Source::kHardware);
  EXPECT_EQ(logged("run").size(), 3U);
}

TEST_F(Tare, NamesMissingToolsAndKeepsTheResults) {
  const Call refused = tare("run --workload plain --simulate", "PATH=/absent");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_HAS(refused.err, "apt install valgrind");
  write("s.toml", "workload = 'toy'\nsimulate = 'auto'");
  ASSERT_EQ(tare("run --suite s.toml", "PATH=/absent").exit_code, 0);
  const results::Results results = saved();
  EXPECT_HAS(metric_of(results.cells[1], "cache_misses").reason, "valgrind is not installed");
  EXPECT_TRUE(path_exists(path("tare-results/report.html")));
}

TEST_F(Tare, ListsWhatWasBuiltAndWhatWasNot) {
  const Call call = tare("list");
  for (const char* part : {"size=10", "promises: records, tick_ns=4",
                           "unavailable: apt install libpeer-dev", "tally"}) {
    EXPECT_HAS(call.out, part);
  }
  EXPECT_EQ(call.exit_code, 1);
  EXPECT_HAS(call.err, "broken+concurrent --describe exited with code 9");
  EXPECT_HAS(tare("list --json").out, "\"tick_ns\": 4\n");
  EXPECT_HAS(tare("--version").out, "tare 0.");
  EXPECT_HAS(tare("run --help").out, "--set KEY=V1,V2");
}

TEST_F(Tare, DrawsSavedResultsAgain) {
  const Call first = tare("run --workload toy --preset smoke");
  EXPECT_EQ(tare("report").out, first.out);
  EXPECT_HAS(tare("report tare-results/results.json --out again --json").out,
             "\"report\": \"again/report.html\"");
  EXPECT_TRUE(path_exists(path("again/report.html")));
  EXPECT_EQ(logged("run").size(), 2U);
}

}  // namespace
}  // namespace tare::cli
