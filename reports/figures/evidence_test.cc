#include "reports/figures/fit.h"
#include "reports/figures/testing.h"
#include "runtime/base/random.h"

namespace tare::reports::figures::testing {
namespace {

TEST(Evidence, ALackOutweighsAFailureWhichOutweighsNoise) {
  Evidence evidence;
  evidence.note("Only a note.");
  EXPECT_EQ(evidence.verdict(), kUnknown);
  evidence.check(true, "It holds.");
  EXPECT_EQ(evidence.verdict(), kYes);
  evidence.add(above({.value = 2, .low = 0.5, .high = 3}, 1), "It may.");
  EXPECT_EQ(evidence.verdict(), kUnknown);
  evidence.add(below({.value = 2, .low = 1.5, .high = 3}, 1), "It doesn't.");
  EXPECT_EQ(evidence.verdict(), kNo);
  evidence.needs(false, "It lacks.", "Get it.");
  EXPECT_EQ(evidence.verdict(), kUnknown);
  EXPECT_TRUE(evidence.text().ends_with("Get it."));
}

TEST(Evidence, OneRepetitionShowsNothing) {
  EXPECT_EQ(above({.value = 2}, 1), RuleStatus::kUnclear);
  EXPECT_EQ(below({.value = 2}, 3), RuleStatus::kUnclear);
}

TEST(Claims, NoCellsOrFailedOnesAreNotMeasurable) {
  for (const Claim& claim : all_claims()) {
    EXPECT_TRUE(gives(assess_cells(claim, {}), kUnknown, "None of its cells")) << claim.name;
  }
  Cell skipped = fake_cell("splay", "null+stw", {}, {});
  skipped.status = results::Status::kSkipped;
  skipped.reason = "it needs 9 GiB";
  EXPECT_TRUE(gives(assess_cells(splay_headroom_claim(), {skipped}), kUnknown, "it needs 9 GiB"));
}

TEST(Claims, CellsWithoutFiguresAreNotMeasurable) {
  std::vector<Cell> cells;
  const Params params{{"workers", "1"}, {"shape", "packet"}, {"size", "64"}};
  for (const char* workload :
       {"garbage", "splay", "json", "events", "footprint", "retention", "packets"}) {
    for (const char* pair : {"null+stw", "compact+concurrent", "null+stw+safepoint",
                             "null+concurrent+herd", "compact+concurrent+trace"}) {
      cells.push_back(fake_cell(workload, pair, params, {}));
    }
  }
  ASSERT_FALSE(all_claims().empty());
  for (const Claim& claim : all_claims()) {
    const Assessment assessment = assess_cells(claim, cells);
    EXPECT_TRUE(gives(assessment, kUnknown, "")) << claim.name;
  }
}

TEST(Claims, ABusyMachineJudgesNoTime) {
  const auto judge = [](double cpu_ns) {
    Cell cell = fake_cell("garbage", "null+stw+safepoint", {{"workers", "2"}},
                          {steady("wall_ns", 100), steady("cpu_ns", cpu_ns)});
    cell.series = {{"safepoint_histogram", {"below_ns", "pauses"}, {{4'096'000.0, 500.0}}}};
    return assess_cells(safepoint_claim(), {cell});
  };
  EXPECT_TRUE(gives(judge(190), kNo, "100% take longer"));
  EXPECT_TRUE(gives(judge(100), kUnknown, "only 50.0% of a CPU for each worker"));
}

TEST(Fit, IgnoresAnOutlier) {
  const Line line = fit_line({{0, 1}, {1, 3}, {2, 5}, {3, 7}, {4, 9}, {5, 1000}}).value_or(Line{});
  EXPECT_EQ(line.slope.value, 2);
  EXPECT_EQ(line.at(10), 21);
  EXPECT_FALSE(fit_line({{1, 1}, {1, 2}}));
}

TEST(Fit, IntervalHoldsTheTrueSlopeAboutNineteenTimesInTwenty) {
  Random random(1);
  int held = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<Point> points;
    for (const double x : {1, 1, 2, 2, 4, 4, 8, 8, 16, 16, 32, 64}) {
      points.push_back({x, 3 * x + random.below(1'000'000) / 1e4});
    }
    const stats::Estimate slope = fit_line(points).value_or(Line{}).slope;
    held += slope.low <= 3.0 && slope.high >= 3.0 ? 1 : 0;
  }
  EXPECT_GE(held, 940);
  EXPECT_LE(held, 985);
}

}  // namespace
}  // namespace tare::reports::figures::testing
