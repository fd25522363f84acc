// The real `tare run` on commands and services that are shell scripts.
#include <csignal>

#include "harness/cli/testing/fixture.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/integers.h"

namespace tare::command {
namespace {

using results::Status;

class Commands : public cli::Tare {
 protected:
  results::Cell only_cell(const std::string& flags) {
    const Call call = tare("run --repetitions 1 " + flags);
    EXPECT_NE(call.exit_code, 2) << call.err;
    return saved().cells.at(0);
  }
  bool is_alive(const std::string& pid_file) const {
    return kill(parse_integer<pid_t>(trim(text_of(pid_file))).value_or(-1), 0) == 0;
  }
};

// Holds 40 MB in a process that is not the first.
constexpr const char* kHog = "dd if=/dev/zero of=/dev/null bs=40M count=1 2>/dev/null";

TEST_F(Commands, AreComparedWithTheFirst) {
  const Call call = tare("run --repetitions 3 --command 'plain=true' --command 'other=sleep 0'");
  ASSERT_EQ(call.exit_code, 0) << call.err;
  EXPECT_EQ(saved_names(), (Strings{"plain/default", "other/default"}));
  EXPECT_EQ(cli::metric_of(saved().cells[1], "overhead_ratio").samples.size(), 3);
  EXPECT_GT(cli::metric_of(saved().cells[0], "cpu_ns").value, 0);
  EXPECT_HAS(call.out, "Which command is fastest?");
}

TEST_F(Commands, CountTheirWholeTree) {
  const results::Cell cell = only_cell(std::string("--command '") + kHog + "; true'");
  EXPECT_GT(cli::metric_of(cell, "peak_rss_bytes").value, 40e6);
  EXPECT_LT(cli::metric_of(only_cell("--command true"), "peak_rss_bytes").value, 4e6);
}

TEST_F(Commands, FollowTheStepsInOrder) {
  write("in", "text\n");
  const Call call = tare(
      "run --repetitions 2 --warmup 1 --input in --output out --set 'n=a b' --setup 'echo setup "
      "{n} >>log' "
      "--prepare 'echo prepare >>log' --command 'echo run {n} >>log; cat' "
      "--conclude 'echo conclude >>log' --cleanup 'echo cleanup >>log'");
  ASSERT_EQ(call.exit_code, 0) << call.err;
  const std::string one = "prepare\nrun a b\nconclude\n";
  EXPECT_EQ(text_of("log"), "setup a b\n" + one + one + one + "cleanup\n");
  EXPECT_EQ(text_of("out"), "text\n");
}

TEST_F(Commands, EachRunsAfterItsOwnSetup) {
  EXPECT_EQ(
      tare(
          "run --repetitions 4 --set n=1,2,3 --setup 'echo {n} >made' --command 'grep -q {n} made'")
          .exit_code,
      0);
}

TEST_F(Commands, ThatGoWrongGiveSuchACell) {
  EXPECT_HAS(only_cell("--command 'echo broken >&2; exit 3'").reason,
             "exited with code 3; it last wrote:\nbroken");
  EXPECT_EQ(only_cell("--command 'exit 3' --ignore-failure").status, Status::kOk);
  EXPECT_HAS(only_cell("--command 'sleep 100' --timeout 0.2").reason, "timed out");
  EXPECT_HAS(only_cell("--command ./absent").reason, "not found");
  EXPECT_HAS(only_cell("--command true --prepare false").reason, "--prepare");
  EXPECT_HAS(only_cell("--command true --setup false").reason, "--setup");
  EXPECT_EQ(only_cell("--command 'echo java.lang.OutOfMemoryError >&2; false'").status,
            Status::kOutOfMemory);
  EXPECT_HAS(only_cell("--command true --collector g1").reason, "no log of the JVM");
  EXPECT_HAS(only_cell("--command true --set heap=1GiB").reason, "could not set its heap");
}

TEST_F(Commands, AreRefusedForAWrongCall) {
  EXPECT_HAS(refusal("run --command 'java -Xmx1g A' --collector g1 --set heap=2GiB"), "overrides");
  EXPECT_HAS(refusal("run --command 'GOGC=50 ./a' --collector go --set headroom=100"), "overrides");
  EXPECT_HAS(refusal("run --command true --collector g2"), "g1");
  EXPECT_HAS(refusal("run --command true --set size=1"), "size");
  EXPECT_HAS(refusal("run --command true --set heap=lots"), "lots");
  EXPECT_HAS(refusal("run --command true --ready true"), "--load");
  EXPECT_HAS(refusal("run --load true"), "--command");
  EXPECT_HAS(refusal("run --command a=true --command a=false"), "named 'a'");
  EXPECT_HAS(refusal("run --command true --goal 'wall_ns<5'"), "no unit");
}

TEST_F(Commands, FindTheirSmallestHeap) {
  ASSERT_EQ(tare("run --repetitions 1 --command 'test {heap} -ge 10000000' --set heap=min,2min")
                .exit_code,
            0);
  const double least = cli::metric_of(saved().cells.at(0), "min_heap_bytes").value.value_or(0);
  EXPECT_NEAR(least, 10.1e6, 0.1e6);
  EXPECT_EQ(cli::metric_of(saved().cells.at(1), "heap_limit_bytes").value, 2 * least);
}

TEST_F(Commands, ComeFromASuiteAndItsShards) {
  write("suite.toml",
        "repetitions = 1\ngoal = 'wall_ns<100s'\n[[run]]\ncommand = ['a=echo 1,2', 'b=echo {n}']\n"
        "set = { n = [1, 2] }\n[[run]]\ncommand = 'c=true'\n");
  ASSERT_EQ(tare("run --suite suite.toml --shard 1/2 --out one").exit_code, 0);
  ASSERT_EQ(tare("run --suite suite.toml --shard 2/2 --out two").exit_code, 0);
  EXPECT_HAS(tare("merge one two").out, "Advice: For c, use");
  EXPECT_EQ(saved_names(), (Strings{"a/default", "b/default/n=1", "b/default/n=2", "c/default"}));
  EXPECT_EQ(saved().recommended.size(), 4);
}

TEST_F(Commands, AServiceIsMeasuredOnlyUnderItsLoad) {
  write("load", std::string(kHog) + "; echo load >>log; seq 1 1000 >\"$1\"");
  const results::Cell cell = only_cell(std::string("--command '") + kHog +
                                       "; setsid sleep 100 & echo $! >daemon; touch up' "
                                       "--ready 'test -e up' --load 'sh load {latencies}'");
  ASSERT_EQ(cell.status, Status::kOk) << cell.reason;
  EXPECT_EQ(text_of("log"), "load\nload\n");
  EXPECT_LT(cli::metric_of(cell, "peak_rss_bytes").value, 20e6);
  EXPECT_NEAR(cli::metric_of(cell, "latency_p99_ns").value.value_or(0), 990, 40);
  EXPECT_FALSE(is_alive("daemon"));
}

TEST_F(Commands, AServiceIsStoppedWhateverGoesWrong) {
  const std::string service = "--command 'setsid sleep 100 & echo $! >pid; wait' --timeout 1 ";
  for (const auto& [flags, cause] :
       {std::pair{"--ready false --load true", "not ready"},
        {"--ready 'test -s pid' --load false", "--load exited"},
        {"--ready 'test -s pid' --load 'sleep 100'", "--load timed out"},
        {"--ready 'test -s pid' --load 'kill $(cat pid); sleep 0.2' --warmup 0",
         "under its load"}}) {
    write("pid", "");
    EXPECT_HAS(only_cell(service + flags).reason, cause);
    EXPECT_FALSE(is_alive("pid")) << flags;
  }
  EXPECT_HAS(only_cell("--command 'exit 4' --ready false --load true").reason,
             "code 4 before it was ready");
  EXPECT_HAS(only_cell("--command 'sleep 9' --ready 'true localhost' --load true").reason,
             "before the service");
}

TEST_F(Commands, AServiceMayTidyUpAfterAFailure) {
  only_cell(
      "--command 'trap \"touch tidied\" TERM; touch up; sleep 100 & wait' --ready 'test -e up' "
      "--load false");
  EXPECT_TRUE(path_exists(path("tidied")));
}

TEST_F(Commands, LoseNoFileOfTheUsers) {
  write("data", "mine");
  EXPECT_HAS(refusal("run --command sort --input data --output ./data"), "overwrite");
  only_cell("--command true --setup 'mkdir data' --cleanup 'rm -r data'");
  EXPECT_EQ(text_of("data"), "mine");
}

TEST_F(Commands, AnInterruptionStopsTheServiceAndCleansUp) {
  start(
      "run --command 'setsid sleep 100 & echo $! >pid; wait' --ready 'test -s pid' "
      "--load 'echo load now >>$FAKE_LOG; sleep 100' --conclude 'touch concluded' --cleanup 'touch "
      "cleaned'");
  await_logged("load", 1);
  EXPECT_EQ(stop(SIGINT).exit_code, 128 + SIGINT);
  EXPECT_FALSE(is_alive("pid"));
  EXPECT_TRUE(path_exists(path("concluded")));
  EXPECT_TRUE(path_exists(path("cleaned")));
}

}  // namespace
}  // namespace tare::command
