#include <gtest/gtest.h>

#include "reports/formats/text.h"
#include "reports/model/labels/cells.h"
#include "reports/model/labels/quantity.h"
#include "reports/testing.h"

namespace tare::reports {
namespace {

TEST(Text, PrintableKeepsLettersAndNothingThatSteersATerminal) {
  EXPECT_EQ(printable("é 日本 😀"), "é 日本 😀");
  EXPECT_EQ(printable("a\nb\x1b[2J\u009b\x7f"), "a b�[2J��");
  EXPECT_EQ(printable("\xff|\xc0\x80|\xed\xa0\x80|\xe2\x82"), "�|��|���|��");
}

TEST(Text, WidthsAreInColumns) {
  EXPECT_EQ(display_width("µs日本e\u0301"), 7U);
  EXPECT_EQ(elide("/data/captures/é.pcap", 14), "/data/…é.pcap");
  EXPECT_EQ(wrap("aa bb cc unbreakable d", 5),
            (std::vector<std::string>{"aa bb", "cc", "unbreakable", "d"}));
}

TEST(Quantity, HasThreeDigitsAndAHumanUnit) {
  EXPECT_EQ(format_quantity(11.44, "ns"), "11.4 ns");
  EXPECT_EQ(format_quantity(999.7, "ns"), "1.00 µs");
  EXPECT_EQ(format_quantity(9.996e6, "ns"), "10.0 ms");
  EXPECT_EQ(format_quantity(1.5 * 0x1p20, "bytes"), "1.50 MiB");
  EXPECT_EQ(format_quantity(24, "count"), "24");
  EXPECT_EQ(format_quantity(4.1e6, "1/s"), "4.10M/s");
  EXPECT_EQ(format_quantity(57'291, "times"), "57300×");
  EXPECT_EQ(format_quantity(0.987, "times"), "0.99×");
  EXPECT_EQ(format_quantity(2e-5, "share"), "0.00200%");
  EXPECT_EQ(format_interval(testing::metric("m", 12.5), "ns"), "11.2–13.8 ns");
  EXPECT_EQ(format_interval(testing::metric("m", 1050), "ns"), "945 ns–1.16 µs");
}

TEST(Cells, APluginsOwnParameterTellsNoCellsApart) {
  const results::Results results{
      .cells = {testing::cell("w", "null", "stw", {}, {}),
                testing::cell("w", "compact", "stw", {{"page", "4KiB"}}, {})}};
  EXPECT_EQ(varying(all_cells(results)), Dimensions{"tracer"});
  EXPECT_EQ(shared_settings(all_cells(results)), "collector=stw, page=4KiB");
  EXPECT_EQ(experiments(all_cells(results)).size(), 1U);
}

TEST(Cells, ABriefExperimentGivesWayToALongOneOfTheSameWorkload) {
  const auto lasting = [](double ns) { return std::vector{testing::metric("wall_ns", ns)}; };
  const results::Results results{
      .cells = {testing::cell("w", "null", "stw", {{"passes", "9"}, {"frames", "9"}}, lasting(1e9)),
                testing::cell("w", "null", "stw", {{"passes", "1"}, {"frames", "1"}}, lasting(1e6)),
                testing::cell("other", "null", "stw", {}, lasting(1e6))}};
  const Cells cells = all_cells(results);
  EXPECT_EQ(experiments(cells).size(), 3U);
  EXPECT_EQ(without_brief_runs(cells), (Cells{cells[0], cells[2]}));
}

}  // namespace
}  // namespace tare::reports
