#include <csignal>

#include "harness/conform/listing.h"
#include "harness/conform/plan.h"
#include "harness/conform/testing/fixture.h"
#include "harness/conformance/verdict.h"
#include "reports/formats/json_reader.h"
#include "runtime/base/random.h"

namespace tare::cli {
namespace {

TEST_F(Conform, PassesWhatKeepsItsPromisesAndTriesTheRestOnRequest) {
  auto found = rows("--tracer null,slow", 0);
  ASSERT_EQ(found.size(), 4U);
  EXPECT_EQ(found[0]["plugin"], "null");
  EXPECT_EQ(found[0]["name"], "behaves");
  EXPECT_EQ(found[0]["result"], "pass");
  EXPECT_EQ(found[0]["detail"], "all was well");
  EXPECT_EQ(found[1]["result"], "not-promised");
  EXPECT_EQ(found[2]["result"], "pass") << "a daemon may take a moment to follow";
  EXPECT_EQ(found[3]["requirement"], "It \"remembers\".");

  found = rows("--tracer null --all", 1);
  EXPECT_EQ(found[1]["result"], "fail");
  EXPECT_EQ(found[1]["promised"], false);
  EXPECT_HAS(shell(found[1]["command"].text()).out, "(FAIL) tracer null: remembers");
}

TEST_F(Conform, EveryWayToGoWrongIsAFailureWithEvidence) {
  const std::map<std::string, std::string> evidence{
      {"lies", "2 + 2 came to 5\n?[31m<&>"},
      {"crashes",
       "SIGABRT (Aborted)\nits last stage: the delicate part\nit last wrote:\nlast words"},
      {"silent", "exited with code 0 before the check had ended"},
      {"regrets", "exited with code 3, on its way out"},
      {"garbles", "an exception escaped: no good"},
      {"forks", "it left processes running: checks"},
      {"fails", "the child saw it"}};
  const auto found =
      rows("--check behaves --tracer lies,crashes,silent,regrets,garbles,forks,fails", 1);
  ASSERT_EQ(found.size(), evidence.size());
  for (const auto& row : found) {
    EXPECT_EQ(row["result"], "fail") << row;
    EXPECT_HAS(row["detail"].text(), evidence.at(row["plugin"].text()));
  }
  const auto hung = rows("--check behaves --tracer hangs --timeout 0.2", 1);
  EXPECT_THAT(hung[0]["detail"].text(), testing::StartsWith(conform::kTimedOut));
  EXPECT_THAT(hung[0]["command"].text(), testing::EndsWith(" --timeout 0.2"));
  EXPECT_FALSE(anything_left());
}

TEST_F(Conform, CountsFailuresOverSeedsAndGivesTheCommandForTheFirst) {
  const auto row = rows("--tracer wavers --check 'beh.*' --seed 4 --repetitions 6", 1)[0];
  EXPECT_EQ(row["runs"], 6);
  EXPECT_EQ(row["failures"], 2);
  EXPECT_EQ(row["seed"], 6);
  const Call again = shell(row["command"].text());
  EXPECT_EQ(again.exit_code, 1);
  EXPECT_HAS(again.out, "Required: It behaves.\n  Found: the seed is 6\n  Repeat: ");
}

TEST_F(Conform, DrawsAMatrixAndWritesItsFiles) {
  const Call call = tare("conform --tracer null,lies,starves,counts --out out");
  EXPECT_EQ(call.exit_code, 1);
  EXPECT_THAT(call.out,
              testing::StartsWith("Tracers    null  lies  starves\n"
                                  "behaves    pass  FAIL  skip\n"
                                  "remembers  -     pass  pass\n\n"
                                  "skip tracer starves: too little memory (behaves)\n"
                                  "skip tracer counts: its manifest lists no conformance"));
  EXPECT_HAS(call.out, "3 passed, 1 failed, 1 not promised (-), 2 skipped.");
  EXPECT_EQ(parse_json(text_of("out/conformance.json"))["checks"].size(), 7U);
  EXPECT_HAS(text_of("out/junit.xml"),
             R"(name="tare conform" tests="7" failures="1" errors="0" skipped="3")");
  EXPECT_HAS(text_of("out/report.html"), "2 + 2 came to 5");
}

TEST_F(Conform, ListsWithoutRunningAndRefusesWrongCalls) {
  EXPECT_HAS(tare("conform --list").out,
             "Tracers\n  behaves (core)\n      It behaves.\n  remembers (records)\n");
  const std::map<std::string, std::string> refusals{
      {"--tracer nul", "there is no tracer 'nul'"},
      {"--tracer peer", "apt install libpeer-dev"},
      {"--probes tally", "there is no probe sink 'tally'"},
      {"--check behave", "there is no check 'behave'"},
      {"--check '('", "is no regular expression"},
      {"--repetitions 0", "--repetitions cannot be '0'"},
      {"--jobs many", "--jobs cannot be 'many'"},
      {"--out log", "log: "}};
  for (const auto& [arguments, cause] : refusals)
    EXPECT_HAS(refusal("conform " + arguments), cause);
  EXPECT_EQ(logged("check"), Strings{});
}

TEST_F(Conform, AProgramThatWillNotStartFailsItsPlugins) {
  write("plugins/checks", "not a program");
  for (const char* arguments : {"--tracer null", "--tracer null --check behaves"}) {
    const auto row = rows(arguments, 1)[0];
    EXPECT_EQ(row["result"], "fail");
    EXPECT_HAS(row["detail"].text(), "cannot start");
  }
}

TEST_F(Conform, AProgramThatIsMissingOrListsNoCheckFailsItsPlugins) {
  const std::string start = R"({"format": "tare-conformance-program", "version": 1, "plugins": )";
  for (const char* plugins : {"[]}", R"([{"kind": "tracer", "name": "null", "promises": [],
                                          "bug": "", "caught_by": [], "checks": []}]})"}) {
    write("plugins/checks", "#!/bin/sh\n" + shell_line({"echo", start + plugins}));
    shell("chmod +x plugins/checks");
    EXPECT_HAS(rows("--tracer null", 1)[0]["detail"].text(), "lists no check");
  }
  remove_tree(path("plugins/checks"));
  EXPECT_EQ(rows("--tracer null", 1)[0]["result"], "fail");
}

TEST_F(Conform, NothingButSkipsIsInconclusive) {
  EXPECT_EQ(rows("--tracer starves --check behaves", 3)[0]["result"], "skipped");
  EXPECT_EQ(rows("--tracer counts", 3)[0]["result"], "skipped");
}

TEST(Verdict, ASkipDoesNotHideACrash) {
  using conformance::CheckStatus;
  const std::string output = status_line(CheckStatus::kSkip, "said a child");
  EXPECT_EQ(conformance::judge(output, {.exited_well = true}).result, CheckStatus::kSkip);
  EXPECT_EQ(conformance::judge(output, {.how = "was killed"}).result, CheckStatus::kFail);
}

TEST_F(Conform, LeavesNothingRunningWhenInterrupted) {
  start("conform --tracer forks,hangs --check behaves --jobs 2");
  await_logged("check", 2);
  await_logged("pid", 1);
  EXPECT_EQ(stop(SIGINT).exit_code, 128 + SIGINT);
  EXPECT_FALSE(anything_left());
}

TEST_F(Conform, SkipsWhatTheWholeRunHasNoTimeFor) {
  setenv("FAKE_LOG", path("log").c_str(), 1);
  const conform::Checks checks = conform::check_plugins(
      launch::Registry::load_from(path("plugins")), {{"hangs"}}, {.max_time_s = 0.1, .jobs = 1});
  ASSERT_EQ(checks.size(), 2U);
  for (const results::ConformanceCheck& check : checks) {
    EXPECT_EQ(check.result, results::CheckResult::kSkipped);
    EXPECT_EQ(check.detail, conform::kOutOfTime);
  }
}

TEST_F(Conform, ARunKeepsItsPluginsConformanceAndRechecksOnlyWhatMayHaveChanged) {
  const std::string flags = "--tracer crashes,slow --collector concurrent --repetitions 1";
  EXPECT_HAS(run(flags).err, "tracer 'crashes' fails the check behaves");
  const results::Results first = saved();
  for (const results::Cell& cell : first.cells) {
    EXPECT_EQ(results::broken_promises(first, cell).size(), cell.tracer == "crashes" ? 1U : 0U);
  }
  EXPECT_THAT(logged("check"), testing::UnorderedElementsAre("null", "crashes", "slow"));

  write("log", "");
  run(flags);
  EXPECT_EQ(logged("check"), Strings{"crashes"});
  EXPECT_EQ(saved().conformance.size(), first.conformance.size());

  shell("echo >>plugins/checks; : >log");
  run(flags);
  EXPECT_EQ(logged("check").size(), 3U);
}

TEST_F(Conform, ARunGoesOnWithoutACacheAndExitsByItsCellsAlone) {
  write("cache", "a file, where a folder is wanted");
  EXPECT_EQ(
      tare("run --workload toy --repetitions 1", "XDG_CACHE_HOME=\"$PWD/cache\" FAKE_LIAR=slow")
          .exit_code,
      0);
  const results::Results results = saved();
  EXPECT_EQ(results::broken_promises(results, results.cells.back()).size(), 1U);
}

TEST_F(Conform, ASmokeRunChecksOnlyWhenAsked) {
  run("--preset smoke");
  run("--repetitions 1 --no-conform");
  EXPECT_EQ(logged("check"), Strings{});
  EXPECT_TRUE(saved().conformance.empty());
  run("--preset smoke --conform");
  EXPECT_EQ(logged("check").size(), 2U);
}

TEST_F(Conform, AProgramIsAlsoAGoogleTestProgram) {
  const Call call =
      shell("plugins/checks --gtest_filter='*null*:*wavers.b*:*crashes.b*' --gtest_random_seed=9");
  EXPECT_EQ(call.exit_code, 1);
  for (const char* part :
       {"[       OK ] tracer/null.behaves", "[  SKIPPED ] tracer/null.remembers", "the seed is 9",
        "its last stage: the delicate part", "2 FAILED TESTS"}) {
    EXPECT_HAS(call.out, part);
  }
}

TEST_F(Conform, TheCensusNamesEachWeakness) {
  const Call call =
      shell("export FAKE_MUTANTS=1; plugins/checks --manifest >plugins/tare-manifest.json; " +
            shell_line({TARE_BINARY_DIR "/mutant-census", "plugins", "3"}));
  EXPECT_EQ(call.exit_code, 1);
  for (const char* part :
       {"the control crashes failed behaves in 3 of 3 runs",
        "wavers (it wavers) must always fail behaves", "no mutant names the check remembers",
        "1 of 2 mutants were caught in all of 3 runs"}) {
    EXPECT_HAS(call.out, part);
  }
}

TEST(Verdict, AnyEvidenceSurvivesThePluginsOwnOutput) {
  using conformance::CheckStatus;
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    Random random(seed);
    std::string text = "<";
    for (std::uint32_t size = random.below(40); size > 0; --size)
      text += "a \n\t\xff"[random.below(5)];
    text += ">";
    const std::string output =
        text + status_line(CheckStatus::kFail, text) + text + status_line(CheckStatus::kPass, "");
    const conformance::Verdict verdict = conformance::judge(output, {.exited_well = true});
    EXPECT_EQ(verdict.result, CheckStatus::kFail);
    EXPECT_EQ(verdict.detail, text);
  }
}

TEST_F(Conform, ADamagedListingIsAFaultAndNeverACrash) {
  const std::string whole = shell("plugins/checks --describe").out;
  EXPECT_EQ(conform::parse_listing(whole).plugins.size(), 12U);
  Random random(1);
  for (int round = 0; round < 100; ++round) {
    std::string damaged = whole;
    damaged.erase(random.below(static_cast<std::uint32_t>(whole.size())), random.below(30));
    const conform::Listing listing = conform::parse_listing(damaged);
    EXPECT_NE(listing.fault.empty(), listing.plugins.empty());
  }
}

}  // namespace
}  // namespace tare::cli
