#include "harness/gate/diagnosis/diagnosis.h"

#include <gmock/gmock.h>

#include "harness/gate/diagnosis/culprits.h"
#include "harness/gate/diagnosis/layout.h"
#include "harness/gate/output/formats.h"
#include "harness/gate/testing/gate_fixture.h"
#include "harness/launch/process.h"

namespace tare::gate {
namespace {

using ::testing::HasSubstr;

// Diagnoses a row that says that NEW takes `ratio` times as long. No real time decides anything.
GateResult diagnosed(const std::string& variant, double ratio) {
  RunContext context(600);
  Benchmark benchmark{.runs_under_callgrind = true};
  benchmark.identity[kNew].name = "b";
  benchmark.run_for_profile = [&](Side side, Strings words) {
    const bool is_simulated = !words.empty();
    words.push_back(TARE_RELINKED + (side == kOld ? "plain" : variant));
    if (is_simulated) words.emplace_back("briefly");
    EXPECT_EQ(launch::run_process({words, 100}, ScratchFolder()).exit_code, 0);
    return results::Cell{};
  };
  GateResult result{.command = "gate",
                    .rows = {{.name = "b",
                              .metric = "wall_ns",
                              .verdict = Verdict::kRegression,
                              .old_value = 1,
                              .new_value = ratio,
                              .estimate = Bounds{ratio, ratio, ratio}}}};
  diagnose({.benchmarks = {benchmark}}, context, result.rows, result.notices);
  return result;
}

TEST(Diagnosis, NamesTheFunctionThatGrewInEveryOutput) {
  const GateResult result = diagnosed("slower", 3);
  const Row& row = result.rows.front();
  EXPECT_EQ(row.verdict, Verdict::kRegression);
  ASSERT_FALSE(row.culprits.empty()) << join(row.notes);
  EXPECT_EQ(row.culprits.front().function, "scramble(double)");
  EXPECT_THAT(gate_table(result), HasSubstr("relinked_benchmark.cc:"));
  EXPECT_THAT(gate_markdown(result), HasSubstr("`scramble(double)` at"));
  EXPECT_EQ(gate_json(gate_from_json(gate_json(result), "")), gate_json(result));
  EXPECT_EQ(parse_json(gate_json(result))["rows"][0]["culprits"][0]["function"],
            "scramble(double)");
}

TEST(Diagnosis, ExcusesOnlyCodeThatMerelyMoved) {
  if (find_program("valgrind").empty() || !ObjectFile(TARE_RELINKED "plain").is_x86_64()) {
    GTEST_SKIP() << "it needs valgrind and x86-64";
  }
  const GateResult moved = diagnosed("moved", 1.3);
  EXPECT_EQ(moved.rows.front().verdict, Verdict::kPass) << join(moved.rows.front().notes);
  EXPECT_THAT(join(moved.notices), HasSubstr("the time moved but the work done did not"));
  // A division in place of a multiplication has as many instructions. The very same file has not
  // been linked anew.
  for (const char* variant : {"divides", "plain"}) {
    EXPECT_EQ(diagnosed(variant, 1.3).rows.front().verdict, Verdict::kRegression) << variant;
  }
}

TEST(Diagnosis, CallgrindSeesAddedWorkInTheRightFunction) {
  if (find_program("valgrind").empty()) GTEST_SKIP() << "there is no valgrind";
  ObjectFiles files;
  BothSides<SimulatedProfile> profiles;
  for (const Side side : kSides) {
    const ScratchFolder folder;
    Strings words = callgrind_profiler(folder);
    words.insert(words.end(),
                 {side == kOld ? TARE_RELINKED "plain" : TARE_RELINKED "slower", "briefly"});
    launch::run_process({words, 100}, ScratchFolder());
    profiles[side] = read_callgrind_profiles(folder);
  }
  EXPECT_TRUE(does_same_work({"mix(double)"}, profiles, 1.1, files));
  EXPECT_FALSE(does_same_work({"scramble(double)"}, profiles, 1.1, files));
}

TEST(Culprits, AreThoseThatGrewAndNotTheLargest) {
  ObjectFiles files;
  const auto profile = [&](double large, double small) {
    return by_function({{{"(large)", 0}, large}, {{"(small)", 0}, small}}, files);
  };
  // NEW's profile was taken while the machine ran at half the speed.
  const std::vector<Culprit> culprits =
      find_culprits({profile(9000, 1000), profile(18'000, 4000)}, {1.1});
  ASSERT_EQ(culprits.size(), 1);
  EXPECT_EQ(culprits[0].function, "(small)");
  EXPECT_NEAR(culprits[0].share, 1, 1e-9);
  EXPECT_THAT(find_culprits({profile(9000, 1000), profile(9000, 1000)}, {1, 0.5}).at(0).function,
              HasSubstr("waiting"));
}

TEST(Layout, ExplainsNoSlowdownThatIsSpreadOverColdFunctions) {
  ObjectFiles files;
  const Profile before{{{"(hot)", 0}, 1000}};
  Profile after = before;
  for (int cold = 0; cold < 15; ++cold) after[{fmt::format("({})", cold), 0}] = 7;
  const BothSides<FunctionProfile> spread{by_function(before, files), by_function(after, files)};
  ASSERT_EQ(hot_functions(spread), Strings{"(hot)"});
  EXPECT_FALSE(hold_the_slowdown({"(hot)"}, spread, 1.105));
  EXPECT_TRUE(hold_the_slowdown({"(hot)"}, {spread[kOld], spread[kOld]}, 1.105));
}

class GateOfOthers : public GateCommand {
 protected:
  GateOfOthers() { write("policy.toml", "[[rule]]\nmetric = '*_ns'\ngate = false\n"); }
};

TEST_F(GateOfOthers, TakesTwoCommands) {
  const std::string dd = "--command 'dd if=/dev/zero of=/dev/null count=1 bs=";
  ASSERT_EQ(gate("--policy policy.toml " + dd + "4M' " + dd + "20M'"), "regression");
  EXPECT_EQ(row("dd/default", "peak_rss_bytes")["verdict"], "regression");
  EXPECT_EQ(gate("--policy policy.toml " + dd + "20M' " + dd + "20M'"), "pass");
  EXPECT_EQ(gate("--command true --command false"), "invalid");
  EXPECT_HAS(refusal("gate --command true"), "two");
}

TEST_F(GateOfOthers, TakesGosTestBinaries) {
  if (find_program("go").empty()) GTEST_SKIP() << "there is no go";
  write("policy.toml", "[[rule]]\nmetric = '*_bytes'\ngate = false\n");
  write("go.mod", "module shop\n");
  for (const auto& [name, stated] : {std::pair{"old.test", 100}, {"new.test", 200}}) {
    write("a_test.go", fmt::format(R"go(package shop
import ("testing"; "time")
func state(b *testing.B, ns float64) {{ time.Sleep(time.Duration(b.N) * time.Millisecond); b.ReportMetric(ns, "ns/op") }}
func BenchmarkCart(b *testing.B) {{
	b.Run("add(1)", func(b *testing.B) {{ state(b, {0}) }})
	b.Run("pay", func(b *testing.B) {{ if {0} > 100 {{ b.Fatal("declined") }}; state(b, 1) }})
}})go",
                                   stated));
    ASSERT_EQ(
        run_program({"go", "test", "-c", "-vet=off", "-o", name}, {.folder = path("")}).status.code,
        0);
  }
  EXPECT_EQ(gate("./old.test ./new.test --policy policy.toml"), "invalid");
  EXPECT_EQ(row("BenchmarkCart/add(1)", "wall_ns")["verdict"], "regression");
  EXPECT_EQ(row("BenchmarkCart/add(1)", "wall_ns")["ratio"], 2);
  EXPECT_HAS(why_invalid("BenchmarkCart/pay"), "declined");
}

TEST_F(GateOfOthers, ComparesTwoLogs) {
  for (const auto& [name, pause_ms] : {std::pair{"a.log", 2}, {"b.log", 2}, {"c.log", 20}}) {
    std::string log;
    for (int id = 0; id < 50; ++id) {
      log += fmt::format("[1.0s][info][gc] GC({}) Pause Young 9M->1M(64M) {}.{}{}ms\n", id,
                         pause_ms, id % 10, name[0] - 'a');
    }
    write(name, log);
  }
  EXPECT_EQ(tare("compare a.log b.log").exit_code, 0);
  EXPECT_EQ(tare("compare a.log c.log").exit_code, 1);
}

}  // namespace
}  // namespace tare::gate
