// `tare figures` from the command line to the page, on the subjects that this build made.

#include "harness/cli/testing/fixture.h"
#include "reports/figures/activity.h"
#include "reports/formats/json_reader.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::cli {
namespace {

class Figures : public Tare {
 protected:
  Call figures(const std::string& arguments, const std::string& before = "") {
    return tare("figures " + arguments, before + " TARE_PLUGINS=" + shell_line({TARE_BINARY_DIR}));
  }
  std::string text_of(const std::string& file) const { return read_file(path(file), 64 * kMiB); }
};

TEST_F(Figures, SmokeDrawsEveryFigureInEveryFormat) {
  const Call call = figures("--preset smoke --json");
  ASSERT_EQ(call.exit_code, 0) << call.err;
  EXPECT_EQ(text_of("tare-figures/figures.json"), call.out);
  const Json all = parse_json(call.out).at("figures");
  ASSERT_EQ(all.size(), 13U);
  const std::string page = text_of("tare-figures/index.html");
  for (const Json& figure : all) {
    const std::string name = figure.at("name").text();
    EXPECT_TRUE(has(page, "id=\"plot-" + name + "\"")) << name;
    EXPECT_NE(figure.at("evidence"), "");
    // One repetition of a moment's work must not pass for a measurement of time.
    if (!contains({"events-per-line", "retention", "gc-timeline"}, name)) {
      EXPECT_EQ(figure.at("verdict"), "not-measurable") << name;
      EXPECT_TRUE(figure.contains("remedy")) << name;
    }
    for (const auto& [extension, start] : {std::pair{".svg", "<?xml"},
                                           {".pdf", "%PDF"},
                                           {".png", "\x89PNG"},
                                           {".csv", "x,y,"},
                                           {".gp", "#"}}) {
      const std::string file = "tare-figures/plots/" + name + extension;
      EXPECT_TRUE(contains(JsonNode(figure)["files"].texts(), file)) << file << call.err;
      EXPECT_TRUE(text_of(file).starts_with(start)) << file;
    }
  }
  EXPECT_EQ(all[6].at("verdict"), "reproduced") << all[6];
  EXPECT_HAS(text_of("tare-figures/plots/gc-timeline.csv"), "a task that allocates");
  const std::string folder = "tare-figures/measurements/";
  std::size_t spinners = 0;
  for (const results::Cell& cell : saved(folder + "results.json").cells) {
    if (cell.trace.empty()) continue;
    spinners += reports::figures::read_activity(path(folder + cell.trace)).spinners.size();
  }
  EXPECT_EQ(spinners, 2U) << "one under each way of marking";
}

TEST_F(Figures, RedrawsAndResumesWithoutMeasuringAgain) {
  const std::string command = "retention --preset smoke --tracer text --json --out kept";
  const Call first = figures(command);
  ASSERT_EQ(first.exit_code, 0) << first.err;
  EXPECT_HAS(text_of("kept/plots/retention.csv"), "text, even load");
  const std::vector<results::Cell> cells = saved("kept/measurements/results.json").cells;

  remove_tree(path("kept/plots"));
  EXPECT_EQ(tare("figures --from kept --json").out, first.out);  // It has no real subject.
  EXPECT_EQ(figures(command + " --resume").out, first.out);
  EXPECT_TRUE(saved("kept/measurements/results.json").cells == cells);

  const Call other = tare("figures line-rate --from kept/measurements/results.json --out other");
  EXPECT_HAS(other.out, "line-rate: not-measurable");

  const Call bare = tare("figures --from kept --json", "PATH=/nowhere");
  EXPECT_EQ(bare.exit_code, 0);
  EXPECT_HAS(bare.err, "gnuplot is not installed");
  EXPECT_FALSE(has(bare.out, "retention.png"));
}

TEST_F(Figures, ListsWithoutMeasuring) {
  EXPECT_HAS(tare("figures --list").out, "thundering-herd\n  claim    Waking every worker");
  const Json listed = parse_json(tare("figures non-temporal --list --json").out);
  ASSERT_EQ(listed.at("figures").size(), 1U);
  EXPECT_EQ(listed["figures"][0].at("kind"), "extension");
}

TEST_F(Figures, RefusesAWrongCallBeforeWritingAnything) {
  for (const auto& [arguments, complaint] : {std::pair{"retension", "retention"},
                                             {"--tracer compakt", "no tracer 'compakt'"},
                                             {"retention --collector none", "no collector 'none'"},
                                             {"--preset huge", "no preset 'huge'"},
                                             {"--from missing", "missing: there is no such"},
                                             {"--from . --preset full", "takes no --preset"}}) {
    const Call call = figures(arguments);
    EXPECT_EQ(call.exit_code, 2) << arguments;
    EXPECT_HAS(call.err, complaint);
  }
  EXPECT_FALSE(path_exists(path("tare-figures")));
}

}  // namespace
}  // namespace tare::cli
