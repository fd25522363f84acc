#include "harness/gate/verdict/testing.h"

namespace tare::gate {
namespace {

Row ratio_row(double value, double low, double high, Better better = Better::kLower) {
  return {.old_value = 100,
          .new_value = 100 * value,
          .estimate = Bounds{value, low, high},
          .limit = {.better = better, .tolerance = 0.05}};
}

TEST(Rule, GoesByTheBounds) {
  struct Case {
    Row row;
    Verdict interim;
    Verdict last;
  };
  using enum Verdict;
  for (const auto& [row, interim, last] :
       std::vector<Case>{{ratio_row(1.02, 0.5, 1.049), kPass, kPass},
                         {ratio_row(1.05, 1.05, 1.05), kPass, kPass},
                         {ratio_row(1.08, 1.051, kUnbounded), kRegression, kRegression},
                         {ratio_row(1.06, 1.03, 1.09), kInconclusive, kRegression},
                         {ratio_row(1.06, 1.02, 1.09), kInconclusive, kInconclusive},
                         {ratio_row(1.04, 1.03, 1.06), kInconclusive, kInconclusive},
                         {ratio_row(1, 0, kUnbounded), kInconclusive, kInconclusive},
                         {ratio_row(2, 1.5, 3, Better::kHigher), kPass, kPass},
                         {ratio_row(0.96, 0.953, 1, Better::kHigher), kPass, kPass},
                         {ratio_row(0.9, 0, 0.95, Better::kHigher), kRegression, kRegression},
                         {Row{}, kInconclusive, kInconclusive},
                         {Row{.kind = Kind::kShown, .estimate = Bounds{9, 9, 9}}, kPass, kPass}}) {
    SCOPED_TRACE(worsening(row).value);
    EXPECT_EQ(judge(row, Look::kInterim), interim);
    EXPECT_EQ(judge(row, Look::kLast), last);
  }
}

TEST(Rule, TheLargerOfToleranceAndFloorApplies) {
  const Limit limit{.tolerance = 0.05, .floor = 0.5};
  EXPECT_EQ(scale_for(limit, 20, 21), Scale::kRatio);
  EXPECT_EQ(scale_for(limit, 2, 2.4), Scale::kDifference);
  EXPECT_EQ(scale_for({.tolerance = 0.05}, 0, 3), Scale::kDifference);
  EXPECT_EQ(scale_for({.tolerance = 0.05}, 3, -1), Scale::kDifference);
  Row row{.old_value = 2, .scale = Scale::kDifference, .limit = limit};
  row.estimate = Bounds{0.4, 0.3, 0.45};
  EXPECT_EQ(judge(row, Look::kLast), Verdict::kPass);
  row.estimate = Bounds{0.7, 0.6, 0.8};
  EXPECT_EQ(judge(row, Look::kLast), Verdict::kRegression);
  row.old_value = 20;
  EXPECT_EQ(judge(row, Look::kLast), Verdict::kPass);
}

TEST(Rule, ADifferenceStillHasItsRatio) {
  Row row{.old_value = 2, .new_value = 3, .scale = Scale::kDifference, .estimate = Bounds{1, 0, 2}};
  const Bounds ratio = ratio_of(row).value_or(Bounds{});
  EXPECT_THAT((std::vector{ratio.value, ratio.low, ratio.high}), testing::ElementsAre(1.5, 1, 2));
  row.old_value = 0;
  EXPECT_FALSE(ratio_of(row));
  row.estimate = Bounds{0, 0, 0};
  EXPECT_EQ(ratio_of(row).value_or(Bounds{}).value, 1);
}

TEST(Rule, TheDetectableChangeIsTheLeastThatWouldBeCalled) {
  const double least = 1 + detectable_change(ratio_row(1, 0.8, 1.25)).value_or(0);
  for (const double change : {least * 0.999, least * 1.001}) {
    EXPECT_EQ(judge(ratio_row(change, change * 0.8, change * 1.25), Look::kLast),
              change > least ? Verdict::kRegression : Verdict::kInconclusive);
  }
  EXPECT_FALSE(detectable_change(ratio_row(1, 0, kUnbounded)));
}

TEST(Rule, TheWorstRowGivesTheExitCode) {
  Rows rows;
  for (const auto& [verdict, code] :
       {std::pair(Verdict::kPass, 0), std::pair(Verdict::kInconclusive, 3),
        std::pair(Verdict::kRegression, 1), std::pair(Verdict::kInvalid, 1)}) {
    rows.insert(rows.begin(), Row{.verdict = verdict});
    EXPECT_EQ(worst_of(rows), verdict);
    EXPECT_EQ(exit_code(verdict, OnInconclusive::kWarn), code);
    EXPECT_EQ(exit_code(verdict, OnInconclusive::kPass), code == 3 ? 0 : code);
    EXPECT_EQ(exit_code(verdict, OnInconclusive::kFail), code == 3 ? 1 : code);
  }
}

}  // namespace
}  // namespace tare::gate
