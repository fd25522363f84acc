// What goes wrong in a run: subjects that misbehave, and tare itself being stopped.
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "harness/cli/testing/fixture.h"
#include "runtime/base/process.h"

namespace tare::cli {
namespace {

using results::Status;

TEST_F(Tare, LosesOnlyTheCellsOfSubjectsThatMisbehave) {
  const Call call = tare(
      "run --workload toy --repetitions 2 --tracer "
      "crashes,silent,garbles,fails,starves,regrets,lies,wavers,broken,forks,slow");
  EXPECT_EQ(call.exit_code, 1);
  const results::Results results = saved();
  const std::vector<std::pair<std::string, std::string>> reasons{
      {"crashes", "was killed by SIGSEGV"},
      {"crashes", "\n?[31mlast words"},
      {"silent", "no result was written"},
      {"garbles", "bad JSON"},
      {"fails", "wrong sum"},
      {"starves", "full"},
      {"regrets", "exited with code 3"},
      {"lies", "checksum is 666, not 11"},
      {"wavers", "differ between repetitions 1 and 2"},
      {"broken", "--describe exited with code 9"}};
  for (const auto& [tracer, reason] : reasons) {
    const results::Cell& cell = *results::find(results.cells, "toy/" + tracer + "/concurrent");
    EXPECT_EQ(cell.status, tracer == "starves" ? Status::kOutOfMemory : Status::kFailed) << tracer;
    EXPECT_HAS(cell.reason, reason);
    EXPECT_LT(cell.reason.size(), 2500U);
    EXPECT_TRUE(cell.metrics.empty()) << tracer;
  }
  for (const char* name : {"toy/forks/concurrent", "toy/slow/concurrent"}) {
    EXPECT_EQ(metric_of(*results::find(results.cells, name), "overhead_ratio").value, 1.5);
  }
  const Strings runs = logged("run");
  EXPECT_EQ(std::count(runs.begin(), runs.end(), "crashes 10"), 1);
  EXPECT_EQ(logged("pid").size(), 4U);
  EXPECT_FALSE(anything_left());
}

TEST_F(Tare, TimesOutSubjectsThatHangOrAreStopped) {
  EXPECT_EQ(tare("run --workload toy --tracer hangs,stops --timeout 2").exit_code, 1);
  const results::Results results = saved();
  EXPECT_EQ(results.cells[0].status, Status::kOk);
  EXPECT_HAS(results.cells[1].reason, "timed out after 2 s");
  EXPECT_HAS(results.cells[2].reason, "was stopped by SIGSTOP");
  EXPECT_EQ(logged("pid").size(), 4U);
  EXPECT_FALSE(anything_left());
}

class StoppedTare : public Tare, public testing::WithParamInterface<int> {};

TEST_P(StoppedTare, LeavesNothingBehindAndResumes) {
  const std::string run = "run --workload toy --tracer null --set size=1,2,3 --repetitions 2";
  start(run, "FAKE_HANG_AT_SIZE=2");
  await_logged("pid", 3);
  EXPECT_HAS(refusal(run), "another tare is writing");
  write("g.json", R"({"benchmarks": [{"name": "a", "real_time": 1}]})");
  for (const char* writer : {"compare g.json g.json", "gate a b", "calibrate --replay g.json",
                             "decode g.json", "import g.json", "report g.json"}) {
    EXPECT_HAS(tare(std::string(writer) + " --out tare-results").err, "another tare is writing");
  }

  EXPECT_EQ(stop(GetParam()).exit_code, 128 + GetParam());
  // After SIGKILL the keeper tidies up alone.
  for (int tries = 0; GetParam() == SIGKILL && tries < 30'000 && anything_left(); ++tries)
    usleep(2000);
  EXPECT_FALSE(anything_left());
  EXPECT_EQ(saved_names(), Strings{"toy/null/concurrent/size=1"});
  EXPECT_EQ(saved().missing.size(), 2U);
  EXPECT_HAS(tare("report").out, "These results are incomplete");
  write("budget.toml", "[[budget]]\nmetric = 'wall_ns'\nmax = '1 s'");
  const std::string judge = "compare tare-results --policy budget.toml";
  EXPECT_HAS(tare(judge).out, "Verdict: invalid (2 invalid");
  // As they were saved before they had the key.
  results::Results silent = saved();
  silent.missing.clear();
  results::write(silent, path("tare-results/results.json"));
  EXPECT_HAS(tare(judge).out, "Verdict: invalid (2 invalid");

  write("log", "");
  ASSERT_EQ(tare(run + " --resume").exit_code, 0);
  EXPECT_EQ(logged("run"), (Strings{"null 2", "null 2", "null 3", "null 3"}));
  EXPECT_EQ(saved().cells.size(), 3U);
  EXPECT_EQ(tare(judge).exit_code, 0);
}

INSTANTIATE_TEST_SUITE_P(Signals, StoppedTare, testing::Values(SIGINT, SIGTERM, SIGKILL));

TEST_F(Tare, ResumesOnlyTheSameRun) {
  const std::string run = "run --workload toy --input in --preset smoke --resume";
  write("in", "first");
  EXPECT_HAS(tare(run).err, "starts afresh");
  const results::Results first = saved();
  EXPECT_EQ(tare(run + " --timeout 99").exit_code, 0);
  EXPECT_EQ(saved().cells, first.cells);

  EXPECT_HAS(tare(run + " --seed 2").err, "the plan differs");
  EXPECT_HAS(tare(run + " --tracer slow,counts").err, "the plan differs");
  write("in", "other");
  EXPECT_HAS(tare(run).err, "the input differs");
  write("in", "first");
  const Strings change{"sh", "-c", R"(rm "$1" && cp "$0" "$1" && echo >> "$1")", TARE_FAKE_SUBJECT,
                       path("plugins/slow+concurrent")};
  ASSERT_EQ(run_program(change).status.code, 0);
  EXPECT_HAS(refusal(run), "the build differs");
  EXPECT_EQ(logged("run").size(), 2U);
  EXPECT_EQ(saved().cells, first.cells);
}

TEST_F(Tare, DoesNotResumeOnceAFileOfAnInputFolderHasChanged) {
  const std::string run = "run --workload toy --input in --preset smoke --resume";
  write("in/deep/file", "first");
  ASSERT_EQ(tare(run).exit_code, 0);
  write("in/deep/file", "other");
  EXPECT_HAS(tare(run).err, "the input differs");
}

TEST_F(Tare, GivesNoVerdictOnARunWhoseInputChangedMeanwhile) {
  write("log", "");  // Each repetition adds to it.
  const Call call = tare("run --workload toy --input log --preset smoke");
  EXPECT_EQ(call.exit_code, 1);
  EXPECT_HAS(saved().missing.at(0).value, "the input differs");
  EXPECT_HAS(tare("compare tare-results tare-results").out, "Verdict: invalid");
  EXPECT_HAS(tare("run --workload toy --input log --preset smoke --resume").err, "starts afresh");
}

TEST_F(Tare, KeepsEveryEarlierResult) {
  tare("run --workload plain --repetitions 1 --seed 1");
  tare("run --workload plain --repetitions 1 --seed 2");
  EXPECT_HAS(tare("run --workload plain --repetitions 1 --seed 3").err,
             "kept as tare-results/results.previous.json");
  EXPECT_EQ(saved("tare-results/results.previous.1.json").seed, 1U);
  EXPECT_EQ(saved("tare-results/results.previous.json").seed, 2U);
  EXPECT_EQ(saved().seed, 3U);
}

}  // namespace
}  // namespace tare::cli
