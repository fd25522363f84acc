#include <algorithm>
#include <csignal>

#include "harness/gate/planning/program.h"
#include "harness/gate/testing/gate_fixture.h"
#include "reports/formats/json.h"
#include "runtime/base/random.h"
#include "runtime/base/regex.h"

namespace tare::gate {
namespace {

constexpr const char* kCalibrationBenchmark = TARE_BINARY_DIR "/tare-calibration-benchmark";
constexpr const char* kHangs = R"(sleep 1000 & echo "pid $!" >>"$FAKE_LOG"; wait)";

TEST_F(GateCommand, JudgesEachBenchmarkOfTwoProgramsWhateverTheirUnits) {
  write_program("old", {"same", "slower"});
  write_program("new", {"slower", "same"}, R"(unit=us time=1; [ "$name" = slower ] && time=1.1)");
  EXPECT_EQ(gate("old new --out verdict"), "regression");
  EXPECT_EQ(row("same", "wall_ns")["verdict"], "pass");
  EXPECT_NEAR(row("slower", "cpu_ns")["low"].number(), 1.1, 1e-9);
  EXPECT_GT(row("same", "peak_rss_bytes")["new"].number(), 0);
  EXPECT_TRUE(path_exists(path("verdict/junit.xml")));
  EXPECT_EQ(gate("old new --tolerance 15"), "pass");
  EXPECT_EQ(gate("old new --filter '^sa'"), "pass");
}

TEST_F(GateCommand, NeverMeasuresWhatIsMissingErroredSkippedOrCrashed) {
  const Strings both{"errs",    "skips", "crashes", "exits", "silent",
                     "garbles", "nan",   "late",    "fine"};
  Strings more = both;
  more.emplace_back("gone");
  write_program("old", more);
  write_program("new", both, R"sh(case $name in
    errs) more=', "error_occurred": true, "error_message": "no disk"' ;;
    skips) more=', "skipped": true, "skip_message": "no GPU"' ;;
    crashes) ulimit -c 0; kill -SEGV $$ ;;
    exits) trap 'exit 4' EXIT ;;
    silent) exit 0 ;;
    garbles) time=, ;;
    nan) time=NaN ;;
    late) [ "$(grep -c 'new ^late' "$FAKE_LOG")" -gt 5 ] && exit 5 ;;
  esac)sh");
  EXPECT_EQ(gate("old new"), "invalid");
  EXPECT_HAS(why_invalid("errs"), "no disk");
  EXPECT_HAS(why_invalid("skips"), "NEW was skipped");
  EXPECT_HAS(why_invalid("crashes"), "SIGSEGV");
  EXPECT_HAS(why_invalid("exits"), "code 4");
  EXPECT_HAS(why_invalid("silent"), "no result");
  EXPECT_HAS(why_invalid("garbles"), "can't be read");
  EXPECT_HAS(why_invalid("nan"), "NEW failed");
  EXPECT_HAS(why_invalid("late"), "code 5");
  EXPECT_HAS(why_invalid("gone"), "NEW");
  EXPECT_EQ(row("fine", "wall_ns")["verdict"], "pass");
  EXPECT_EQ(gate("old new --filter nothing"), "invalid");
  write_script("other", "true");
  EXPECT_EQ(gate("old other"), "invalid");
}

TEST_F(GateCommand, JudgesLongProcessesUnlessTheirLengthIsGiven) {
  write_program("old", {"b"});
  write_program("new", {"b"}, R"(case $* in *min_time=1.*) time=2000 ;; esac)");
  EXPECT_EQ(gate("old new"), "regression");
  EXPECT_EQ(row("b", "wall_ns")["ratio"], 2);
  EXPECT_HAS(row("b", "wall_ns")["notes"].dump(), "long processes");
  EXPECT_EQ(gate("old new --min-time 0.01"), "pass");
  write("policy.toml", "[tolerance]\nwall_ns = '3x'\ncpu_ns = '3x'\n");
  EXPECT_EQ(gate("old new --policy policy.toml"), "pass");
  write_program("dies", {"b"}, R"(case $* in *min_time=1.*) exit 7 ;; esac)");
  EXPECT_EQ(gate("old dies"), "invalid");
  EXPECT_HAS(why_invalid("b"), "in a long process, NEW failed");
}

TEST_F(GateCommand, TellsNamesFromWhatElseAProgramPrints) {
  const auto write_lister = [&](const std::string& before, const std::string& after) {
    write_script("lister", fmt::format(R"({}
for word; do case $word in --benchmark_filter=*) filter=${{word#*=}} ;; esac; done
[ "$filter" = -. ] || printf '%s\n' a twin twin z | grep -E -- "$filter"
{}; true)",
                                       before, after));
  };
  RunContext context(600);
  const auto labels = [&] {
    std::vector<ListedBenchmark> listed;
    const results::Cell cell = Program({path("lister")}, context).list(listed, 60);
    Strings found;
    for (const ListedBenchmark& one : listed) found.push_back(one.label());
    std::ranges::sort(found);
    return cell.reason + join(found, " ");
  };
  for (const char* other : {":", "echo a", "echo; echo pid $$", "echo z; echo $$; echo $$"}) {
    write_lister(other, other);
    EXPECT_EQ(labels(), "a twin twin #2 z") << other;
  }
  write_lister("printf 'loading... '", "echo done");
  EXPECT_HAS(labels(), "can't be told from what else it prints");
}

TEST_F(GateCommand, JudgesTwoFoldersOfProgramsAsOneGate) {
  for (const char* name : {"old/a", "new/a", "old/sub/b", "old/gone", "new/CMakeFiles/probe"}) {
    write_program(name, {"x"});
  }
  write_program("new/sub/b", {"x"}, "time=3000");
  write_script("new/install", "echo run install >>\"$FAKE_LOG\"");
  EXPECT_EQ(gate("old new"), "invalid");
  EXPECT_EQ(row("a:x", "wall_ns")["verdict"], "pass");
  EXPECT_EQ(row("sub/b:x", "wall_ns")["ratio"], 3);
  EXPECT_HAS(why_invalid("gone:x"), "NEW");
  EXPECT_HAS(answer_["notices"].dump(), "were not run: install.");
  EXPECT_FALSE(cli::has(answer_.dump(), "probe") || contains(logged("run"), "install"));

  EXPECT_EQ(gate("old new --program a --program sub/"), "regression");
  EXPECT_EQ(row("a:x", "wall_ns")["verdict"], "pass");
  EXPECT_EQ(gate("old new --program ./a"), "pass");
  EXPECT_EQ(row("x", "wall_ns")["verdict"], "pass");
  EXPECT_HAS(refusal("gate old new --program a --program c"), "--program c: neither");
  EXPECT_HAS(refusal("gate old/a new/a --program a"), "must both be folders");
}

TEST_F(GateCommand, RunsAndListsANewBenchmarkWhetherOrNotItIsDeclared) {
  write_program("old", {"a"});
  write_program("new", {"a", "works", "errs"}, R"([ "$name" = errs ] && exit 1)");
  write("policy.toml", "added = ['*']\n");
  for (const std::string flags : {"--policy policy.toml", "--min-time 0.01"}) {
    EXPECT_EQ(gate("old new --filter=-errs " + flags), "pass");
    EXPECT_EQ(row("works")["presence"], "new");
    EXPECT_EQ(gate("old new " + flags), "invalid");
  }
}

TEST_F(GateCommand, FollowsADeclaredRename) {
  write_program("old", {"before"});
  write_program("new", {"after"});
  write("policy.toml", "[renamed]\nbefore = 'after'\n");
  EXPECT_EQ(gate("old new"), "invalid");
  EXPECT_EQ(gate("old new --policy policy.toml"), "pass");
}

TEST_F(GateCommand, EndsAHungBenchmarkAndAllThatItStarted) {
  write_program("old", {"b"});
  write_program("new", {"b"}, kHangs);
  EXPECT_EQ(gate("old new --timeout 0.5"), "invalid");
  EXPECT_FALSE(anything_left());
  write("log", "");
  start("gate old new");
  await_logged("pid", 1);
  EXPECT_EQ(stop(SIGINT).exit_code, 128 + SIGINT);
  EXPECT_FALSE(anything_left());
}

TEST_F(GateCommand, IsInconclusiveWhenItsTimeEndsFirst) {
  write_program("old", {"b"}, kHangs);
  write("policy.toml", "inconclusive = 'fail'\n");
  EXPECT_EQ(gate("old old --max-time 0.000001"), "inconclusive");
  EXPECT_EQ(tare("gate old old --max-time 0.2 --policy policy.toml").exit_code, 1);
  EXPECT_FALSE(anything_left());
}

TEST_F(GateCommand, DealsEachBenchmarkToOneShardWithItsPeer) {
  write_program("old", {"a", "b", "c"});
  write("policy.toml", "[[ratio]]\nbenchmark = 'a'\nmetric = 'wall_ns'\npeer = 'b'\nmax = 2\n");
  std::vector<Strings> dealt;
  for (const char* shard : {"1/3", "2/3", "3/3"}) {
    write("log", "");
    EXPECT_EQ(gate(fmt::format("old old --policy policy.toml --shard {}", shard)), "pass");
    Strings& names = dealt.emplace_back();
    for (const std::string& run : logged("run old")) add_once(names, run);
  }
  EXPECT_EQ(dealt, (std::vector<Strings>{{"^a$", "^b$"}, {"^c$"}, {}}));
}

TEST_F(GateCommand, PassesAShardThatHasOnlyAddedBenchmarks) {
  write_program("old", {"a"});
  write_program("new", {"a", "b"});
  write("policy.toml", "added = ['*']\n[[budget]]\nmetric = 'own_counter'\nmax = 1\n");
  for (const char* shard : {"1/2", "2/2"}) {
    EXPECT_EQ(gate(fmt::format("old new --policy policy.toml --shard {}", shard)), "pass");
    EXPECT_HAS(answer_.dump(), "policy.toml:2 is not applied");
  }
}

TEST_F(GateCommand, ShowsAProgramsOwnCountersUnlessThePolicyNamesThem) {
  write_program("old", {"a"}, R"(more=', "items_per_second": 90, "latency_p99_ns": 1e6')");
  write_program("new", {"a"}, R"(more=', "items_per_second": 30, "latency_p99_ns": 9e6')");
  EXPECT_EQ(gate("old new"), "pass");
  EXPECT_EQ(row("a", "items_per_second")["kind"], "shown");
  EXPECT_EQ(row("a", "latency_p99_ns")["kind"], "shown");
  write("policy.toml", "tolerance.items_per_second = 5\n");
  EXPECT_EQ(gate("old new --policy policy.toml"), "regression");
  write("policy.toml", "tolerance.items_a_second = 5\n");
  EXPECT_HAS(refusal("gate old new --policy policy.toml"), "items_per_second");
}

TEST_F(GateCommand, RefusesAWrongCall) {
  write_program("old", {"b"});
  write("saved.json", "{}");
  EXPECT_HAS(refusal("gate old"), "tare gate OLD NEW");
  EXPECT_HAS(refusal("gate old ./absent"), "./absent: there is no such file");
  EXPECT_HAS(refusal("gate saved.json saved.json"), "tare compare");
  EXPECT_HAS(refusal("gate old plugins"), "is a program, but 'plugins' is a build folder");
  write("a/notes", "");
  write("b/notes", "");
  for (const std::string folders : {"a b", "./a ./b", "a ./b"}) {
    EXPECT_HAS(refusal("gate " + folders), "holds a Google Benchmark program or a build of tare");
  }
  EXPECT_HAS(refusal("gate old old --workload toy"), "--filter");
  EXPECT_HAS(refusal("gate old old --max-time 0"), "--max-time cannot be '0'");
  EXPECT_HAS(refusal("gate old old --filter '('"), "--filter");
  EXPECT_EQ(logged("run"), Strings{});
}

TEST_F(GateCommand, SimulatesTheLoopAloneAndCatchesOnePercent) {
  if (find_program("valgrind").empty()) GTEST_SKIP() << "valgrind is not installed";
  for (const int extra : {0, 1}) {
    write_script(fmt::format("extra{}", extra),
                 fmt::format("exec {} --working-set=4KiB --extra-work={} \"$@\"",
                             shell_line({kCalibrationBenchmark}), extra));
  }
  EXPECT_EQ(gate("extra0 extra1 --simulate --tolerance 0.5 --fail-fast"), "regression");
  const Json& instructions = row("chase", "instructions");
  EXPECT_EQ(instructions["kind"], "exact");
  EXPECT_EQ(instructions["source"], "simulated");
  EXPECT_NEAR(instructions["ratio"].number(), 1.01, 0.001);
}

TEST_F(GateCommand, NotesTheFallbackOfAProgramThatUsesRestartableSequences) {
  write("plain", "code");
  write("per-cpu", std::string("\0__rseq_offset\0", 15));
  EXPECT_EQ(simulator_fallbacks({path("plain")}), Strings{});
  EXPECT_HAS(join(simulator_fallbacks({path("plain"), path("per-cpu")})), "no rseq");
  write("stand-in", "__rseq_offset TARE_RSEQ_STAND_IN");
  EXPECT_EQ(simulator_fallbacks({path("stand-in")}).size(), 1U);
  EXPECT_EQ(simulator_fallbacks({path("stand-in")}, measure::RseqStandIn::kOffered), Strings{});
  EXPECT_EQ(simulator_fallbacks({path("per-cpu")}, measure::RseqStandIn::kOffered).size(), 1U);
}

TEST(ExactFilter, MatchesItsNameAndNoOther) {
  Random random(5);
  const auto any_name = [&] {
    constexpr std::string_view kLetters = "a<>/:-.[]\\()*+?{}|^$ ,";
    std::string name;
    for (auto left = 1 + random.below(4); left > 0; --left) {
      name += kLetters[random.below(kLetters.size())];
    }
    return name;
  };
  for (int turn = 0; turn < 500; ++turn) {
    const std::string name = any_name();
    const Regex filter(exact_filter(name), name, "");
    for (const std::string& other : {name, name + "a", "a" + name, any_name()}) {
      EXPECT_EQ(filter.is_found_in(other), other == name) << name;
    }
  }
}

}  // namespace
}  // namespace tare::gate
