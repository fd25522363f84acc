// `tare run --keep-traces`, on the subjects that this build made.
#include "harness/cli/testing/fixture.h"

namespace tare::cli {
namespace {

class KeptTraces : public Tare {
 protected:
  Call run(const std::string& arguments) {
    return real("run --preset smoke --keep-traces --out out " + arguments);
  }

  Strings traces(const std::string& results = "results.json") const {
    Strings names;
    for (const results::Cell& cell : saved("out/" + results).cells) names.push_back(cell.trace);
    return names;
  }
};

TEST_F(KeptTraces, EachCellButTheBaselineNamesADumpThatOutlivesResumingAndRerunning) {
  const std::string arguments = "--workload garbage --set live=2MiB --repetitions 2";
  const std::string name = "traces/garbage.compact.concurrent.live=2mib.trace";
  ASSERT_EQ(run(arguments).exit_code, 0);
  ASSERT_EQ(traces(), (Strings{"", name}));
  EXPECT_HAS(tare("decode --source tree_stored out/" + name).out, "stored a tree");
  const std::string first = text_of("out/" + name);

  for (const char* lost : {"results.json", ".tare-journal/finished", ".tare-journal/1.1.json"}) {
    remove_tree(path("out/") + lost);
  }
  EXPECT_HAS(run(arguments + " --resume").err, "with 3 repetitions done");
  EXPECT_EQ(traces(), (Strings{"", name}));
  EXPECT_TRUE(text_of("out/" + name) == first);

  ASSERT_EQ(run(arguments).exit_code, 0);
  EXPECT_EQ(traces("results.previous.json"), (Strings{"", name + ".1"}));
  EXPECT_TRUE(text_of("out/" + name + ".1") == first);
  EXPECT_FALSE(text_of("out/" + name) == first);
}

TEST_F(KeptTraces, ATracerWithNoDumpIsRefusedByNameAndLeftOutOfASuite) {
  Call call = run("--workload garbage --tracer null");
  EXPECT_EQ(call.exit_code, 2);
  EXPECT_HAS(call.err, "the tracer 'null' records nothing");
  call = run("--workload garbage --tracer compact,text");
  EXPECT_EQ(call.exit_code, 2);
  EXPECT_HAS(call.err, "the tracer 'text' cannot write a compact dump");
  EXPECT_FALSE(path_exists(path("out")));

  write("suite.toml", "workload = 'garbage'\ntracer = ['text', 'compact']\n");
  call = run("--suite suite.toml");
  EXPECT_EQ(call.exit_code, 0);
  EXPECT_HAS(call.err, "left out: --keep-traces needs a dump");
  EXPECT_EQ(traces(), (Strings{"", "traces/garbage.compact.concurrent.trace"}));
}

}  // namespace
}  // namespace tare::cli
