#include "harness/cli/testing/fixture.h"

namespace tare::cli {
namespace {

TEST_F(Tare, CompletesCommandsFlagsAndPlugins) {
  EXPECT_EQ(tare("--complete dec").out, "decode\n");
  EXPECT_EQ(tare("--complete run --resu").out, "--resume\n");
  EXPECT_EQ(tare("--complete run --tracer null,sl").out, "null,slow\n");
  EXPECT_EQ(tare("--complete run --collector=ot").out, "--collector=other\n");
  EXPECT_EQ(tare("--complete run --preset ''").out, "smoke\nquick\nfull\n");
  EXPECT_EQ(tare("--complete run --out ''").out, "");
}

TEST_F(Tare, BashCompletesThroughTheScript) {
  write("completion.bash", tare("completion bash").out);
  write("try.bash", R"(source completion.bash
    COMP_WORDBREAKS=' =' COMP_LINE='./tare run --tracer=null,sl --json' COMP_POINT=27
    _tare ./tare && echo "${COMPREPLY[@]}")");
  tare("--version", "&& bash try.bash >tried");
  EXPECT_EQ(text_of("tried"), "null,slow\n");
  EXPECT_HAS(tare("completion bsh").err, "choose from: bash");
}

}  // namespace
}  // namespace tare::cli
