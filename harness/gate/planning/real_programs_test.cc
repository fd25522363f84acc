// The gate on a program built with each version of Google Benchmark that the build was given.
#include <sys/personality.h>

#include "harness/gate/testing/gate_fixture.h"
#include "reports/formats/json.h"

namespace tare::gate {
namespace {

const Strings kFaultyPrograms = split(TARE_FAULTY_BENCHMARKS, ',');

class GateOfRealPrograms : public GateCommand {
 protected:
  // Only the wall time is stated.
  GateOfRealPrograms() { write("policy.toml", "[[rule]]\nmetric = 'cpu_ns'\ngate = false\n"); }

  std::string gate(const std::string& arguments) {
    return GateCommand::gate(arguments + " --policy policy.toml");
  }

  // Writes the scripts `old`, `same` and `new`. The last two run NEW's version of the library.
  void use(const std::string& old_program, const std::string& new_program) const {
    write_script("old", fmt::format("exec {} \"$@\"", shell_line({old_program})));
    write_script("same", fmt::format("exec {} \"$@\"", shell_line({new_program})));
    write_script("new", fmt::format("FAULTY=1 exec {} \"$@\"", shell_line({new_program})));
  }
};

TEST_F(GateOfRealPrograms, CatchesEachFaultWithNoFlag) {
  for (const std::string& program : kFaultyPrograms) {
    SCOPED_TRACE(program);
    use(program, program);
    ASSERT_EQ(gate("old new --filter='-threaded|unlucky'"), "regression")
        << answer_.dump({.indent = 1});
    EXPECT_EQ(row("twin/manual_time", "wall_ns")["verdict"], "pass");
    EXPECT_NEAR(row("twin/manual_time #2", "wall_ns")["ratio"].number(), 3, 1e-6);
    for (const std::string name : {"flushes", "flushes/repeats:20", "flushes/iterations:5",
                                   "flushes_ever_after/min_time:0.100"}) {
      EXPECT_EQ(row(name + "/manual_time", "wall_ns")["verdict"], "regression") << name;
    }
    EXPECT_EQ(row("fills_a_pool/manual_time", "peak_rss_bytes")["verdict"], "regression");
    EXPECT_EQ(row("leaks/manual_time", "memory_growth_bytes")["verdict"], "regression");
    EXPECT_EQ(row("leaks_slowly/manual_time", "memory_growth_bytes")["verdict"], "regression");
    EXPECT_NEAR(row("long_set_up/manual_time", "wall_ns")["ratio"].number(), 3, 1e-6);
    for (const Json& one : answer_["rows"]) {
      EXPECT_NE(one["verdict"], "invalid") << one;
      if (one["name"].text().starts_with("grows_faster")) {
        EXPECT_EQ(one["verdict"], "pass") << one;
      }
    }
    EXPECT_GT(answer_["details"]["longest_process_seconds"].number(), 0);
  }
}

TEST_F(GateOfRealPrograms, HoldsARareCostToItsBudget) {
  use(kFaultyPrograms.front(), kFaultyPrograms.front());
  write(
      "budget.toml",
      "[[budget]]\nmetric = 'wall_ns'\nmax = '52 us'\n[[rule]]\nmetric = 'cpu_ns'\ngate = false\n");
  const std::string flags = " --filter flushes/manual --policy budget.toml";
  EXPECT_EQ(GateCommand::gate("old old" + flags), "pass");
  EXPECT_EQ(GateCommand::gate("new new" + flags), "regression");
}

TEST_F(GateOfRealPrograms, ComparesThreadsAndLayoutsAcrossVersions) {
  if (kFaultyPrograms.size() < 2) GTEST_SKIP() << "-DTARE_OTHER_BENCHMARKS names no other version";
  const std::string threaded = "threaded/manual_time/threads:4";
  const bool is_random = (personality(0xffffffff) & ADDR_NO_RANDOMIZE) == 0;
  for (const std::string& old_program : kFaultyPrograms) {
    for (const std::string& new_program : kFaultyPrograms) {
      SCOPED_TRACE(old_program + " against " + new_program);
      use(old_program, new_program);
      gate("old new --filter 'threaded|unlucky'");
      EXPECT_NEAR(row(threaded, "wall_ns")["ratio"].number(), 3, 1e-6);
      EXPECT_NEAR(row("unlucky_layout/manual_time", "wall_ns")["ratio"].number(), is_random ? 1 : 2,
                  1e-6);
    }
  }
}

TEST_F(GateOfRealPrograms, SimulatesEachNamesakeByItself) {
  if (find_program("valgrind").empty()) GTEST_SKIP() << "valgrind is not installed";
  use(kFaultyPrograms.back(), kFaultyPrograms.back());
  gate("old same --simulate --filter twin");
  EXPECT_EQ(row("twin/manual_time", "instructions")["ratio"], 1);
  EXPECT_EQ(row("twin/manual_time #2", "instructions")["ratio"], 1);
  EXPECT_GT(row("twin/manual_time #2", "instructions")["new"].number(),
            row("twin/manual_time", "instructions")["new"].number());
}

}  // namespace
}  // namespace tare::gate
