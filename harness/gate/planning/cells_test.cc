#include "harness/conformance/verdict.h"
#include "harness/gate/planning/plans.h"
#include "harness/gate/testing/gate_fixture.h"

namespace tare::gate {
namespace {

class GateOfCells : public GateCommand {
 protected:
  // A build folder whose tracers, each "NAME=FAKE", behave as those of the fake subject do.
  void write_build(const std::string& folder, const Strings& tracers,
                   const std::string& more = "") const {
    Strings entries;
    for (const std::string& tracer : tracers) {
      const Strings names = split(tracer, '=');
      entries.push_back(fmt::format(
          R"({{"tracer": "{}", "collector": "concurrent", "program": "../plugins/{}+concurrent"}})",
          names.front(), names.back()));
    }
    write(folder + "/tare-manifest.json",
          fmt::format(R"({{"format": "tare-manifest", "version": 1, "subjects": [{}]{}}})",
                      join(entries), more));
  }
};

TEST_F(GateOfCells, JudgesTwoPlugInsOfOneBuild) {
  EXPECT_EQ(gate("null slow --workload toy --set size=3,4 --set depth=1,2"), "regression");
  EXPECT_EQ(row("toy/slow/concurrent/size=4/depth=2", "wall_ns")["ratio"], 1.5);
  EXPECT_EQ(gate("slow tracer=null --workload toy"), "pass");
  EXPECT_EQ(gate("off tally --workload toy"), "pass");
  EXPECT_EQ(gate("concurrent other --workload toy --tracer null"), "pass");
  EXPECT_HAS(refusal("gate null slow --workload toy --set dept=1"), "depth");
  EXPECT_HAS(refusal("gate slow null --workload toy --set depth=1,2"), "more than one counterpart");
  EXPECT_HAS(refusal("gate null concurrent"), "different kinds");
  EXPECT_HAS(refusal("gate null slwo"), "slow");
  EXPECT_HAS(refusal("gate null peer --workload toy"), "apt install libpeer-dev");
  EXPECT_HAS(refusal("gate null slow --workload toy --tracer null"), "leave the flag out");
  EXPECT_HAS(refusal("gate null slow --workload toy --set size=big"), "cannot be 'big'");
}

TEST_F(GateOfCells, JudgesTwoBuildsAndGoesOnPastTheCellsThatFail) {
  write_build("old", {"a=null", "b=null", "c=null", "d=null", "e=null", "f=null", "g=null"});
  write_build("new", {"a=null", "b=slow", "c=crashes", "d=lies", "e=starves", "f=broken"});
  EXPECT_EQ(gate("old new --workload toy --tracer a,b,c,d,e,f,g"), "invalid");
  EXPECT_EQ(row("toy/a/concurrent", "wall_ns")["verdict"], "pass");
  EXPECT_EQ(row("toy/b/concurrent", "wall_ns")["verdict"], "regression");
  EXPECT_HAS(why_invalid("toy/c/concurrent"), "SIGSEGV");
  EXPECT_HAS(why_invalid("toy/d/concurrent"), "checksum is 666");
  EXPECT_HAS(why_invalid("toy/e/concurrent"), "out of memory");
  EXPECT_HAS(why_invalid("toy/f/concurrent"), "code 9");
  EXPECT_HAS(why_invalid("toy/g/concurrent"), "NEW");
  EXPECT_EQ(gate("old new --workload toy --tracer a,b --filter /a/"), "pass");
  EXPECT_EQ(gate("old new --workload toy --tracer a --set memory=1000TiB"), "invalid");
  EXPECT_EQ(gate("old new --workload toy --tracer a --max-time 0.000001"), "inconclusive");
  EXPECT_HAS(refusal("gate old new --workload toy --tracer a,z"), "no tracer 'z'");
  EXPECT_HAS(refusal("gate old new --workload toy --tracer a,g,z"), "no tracer 'z'");
}

TEST_F(GateOfCells, MultipliesTheWorkToMeetARareCost) {
  // A step takes 1 µs, and `flush_ns` more after each 900,000.
  const auto write_subject = [&](const std::string& folder, const char* flush_ns) {
    write(folder + "/tare-manifest.json", R"({"format": "tare-manifest", "version": 1, "subjects": [
        {"tracer": "null", "collector": "concurrent", "program": "subject"}]})");
    write_script(folder + "/subject", std::string("steps=1000 flush_ns=") + flush_ns + R"sh(
for word; do
  case $word in
    --describe) echo '{"format": "tare-subject-description", "version": 1,
      "tracer": {"name": "null"}, "collector": {"name": "concurrent"}, "probes": [{"name": "off"}],
      "workloads": [{"name": "w", "parameters": [{"name": "steps", "default": "1k"}],
                     "work_parameters": ["steps"]}]}' ;;
    --validate) echo '{"memory_bytes": 0}' ;;
    --set=steps=*) steps=${word##*=} ;;
    --result=*) echo '{"format": "tare-subject-result", "version": 1, "status": "ok",
      "checks": {"checksum": '$steps'}, "metrics": {"wall_ns": {"unit": "ns", "better": "lower",
      "source": "clock", "value": '$((steps * 1000 + steps / 900000 * flush_ns))'}}}' >"${word#*=}" ;;
  esac
done)sh");
  };
  write_subject("old", "0");
  write_subject("new", "250000000");
  EXPECT_EQ(gate("old old --workload w"), "pass");
  EXPECT_EQ(gate("old new --workload w"), "regression");
  EXPECT_NEAR(row("w/null/concurrent", "wall_ns")["ratio"].number(), 1.2, 1e-3);
}

TEST_F(GateOfCells, FollowsARenamedPlugIn) {
  write_build("old", {"a=null"});
  write_build("new", {"b=null"});
  write("policy.toml", "[renamed]\n'*/a/concurrent' = '*/b/concurrent'\n");
  EXPECT_EQ(gate("old new --workload toy --tracer a,b --policy policy.toml"), "pass");
}

TEST_F(GateOfCells, ChecksConformanceFirst) {
  using conformance::CheckStatus;
  const auto write_suite = [&](const std::string& folder, const char* promises,
                               CheckStatus status) {
    write_build(folder, {"a=null"},
                R"(, "conformance": [{"kind": "tracer", "name": "a", "program": "suite"}])");
    const std::string listing = fmt::format(
        R"({{"format": "tare-conformance-program", "version": 1, "plugins": [
            {{"kind": "tracer", "name": "a", "promises": [{}], "bug": "", "caught_by": [], "checks":
              [{{"name": "forks", "promises": ["fork_safe"], "time_limit_s": 60, "requirement": "."}}]}}]}})",
        promises);
    write_script(folder + "/suite",
                 fmt::format("if [ $1 = --describe ]; then {}; else {}; fi",
                             shell_line({"printf", "%s", listing}),
                             shell_line({"printf", "%s", status_line(status, "evidence")})));
  };
  write_suite("good", "\"fork_safe\"", CheckStatus::kPass);
  write_suite("broken", "\"fork_safe\"", CheckStatus::kFail);
  write_suite("modest", "", CheckStatus::kFail);
  const std::string cells = " --workload toy --tracer a";

  EXPECT_EQ(gate("good broken" + cells), "invalid");
  EXPECT_HAS(why_invalid("tracer a", "conformance"), "NEW fails forks: evidence");
  EXPECT_EQ(logged("run"), Strings{});
  EXPECT_EQ(gate("good modest" + cells), "regression");
  EXPECT_EQ(gate("modest good" + cells), "pass");
  EXPECT_EQ(row("tracer a", "conformance")["gated"], true);

  write_suite("shy", "\"fork_safe\"", CheckStatus::kSkip);
  EXPECT_EQ(gate("good shy" + cells), "inconclusive");
  write_build("unchecked", {"a=null"});
  EXPECT_EQ(gate("good unchecked" + cells), "inconclusive");

  // The deadline ends the listing, which is no fault of the plug-in's.
  write_script("modest/suite", "sleep 1000");
  EXPECT_EQ(gate("good modest --max-time 0.5" + cells), "inconclusive");
}

TEST_F(GateOfCells, GivesUpOnAHungCell) {
  EXPECT_EQ(gate("null hangs --workload toy --timeout 0.5"), "invalid");
  EXPECT_FALSE(anything_left());
}

TEST(DefaultSuite, SuitsTheRealSubjectsAndCoversEveryFamily) {
  RunContext context(600);
  Comparison comparison;
  Options options{.sides = {TARE_BINARY_DIR, TARE_BINARY_DIR}};
  const auto planned = [&](std::string results::Cell::* part) {
    Strings found;
    const BothSides<SidePlan> fields = plan_sides(SideKind::kBuilds, options, context, comparison);
    for (const auto& one : fields[kNew].cells) {
      add_once(found, one.cell.*part);
    }
    return found;
  };
  const Strings families = planned(&results::Cell::family);
  for (const char* family : {"allocation-heavy", "goroutine-style", "network"}) {
    EXPECT_TRUE(contains(families, family)) << join(families);
  }
  options.request.selection.collectors.names = {"concurrent"};
  EXPECT_EQ(planned(&results::Cell::workload), (Strings{"splay", "channels"}));
}

}  // namespace
}  // namespace tare::gate
