#include "reports/model/answers/advice.h"

#include <gmock/gmock.h>

#include "reports/model/answers/goal.h"
#include "reports/testing.h"
#include "runtime/base/errors.h"

namespace tare::reports {
namespace {

using ::testing::HasSubstr;

// Each interval reaches a tenth to either side.
Cell served(const std::string& collector, int heap_mib, double pause_ms, double hold_ms,
            double cpu_s) {
  const std::string heap = std::to_string(heap_mib) + "MiB";
  Cell cell = testing::cell(
      "shop", "null", collector, {{"heap", heap}},
      {testing::metric("pause_max_ns", pause_ms * 1e6),
       testing::metric("hold_max_ns", hold_ms * 1e6), testing::metric("cpu_ns", cpu_s * 1e9)});
  cell.name = collector + "/" + heap;
  cell.family = results::kCommandFamily;
  return cell;
}

results::Results shop(const std::string& goal) {
  results::Results results{
      .cells = {served("zgc", 128, 0.014, 66, 9), served("zgc", 256, 0.02, 0.02, 5),
                served("zgc", 512, 0.02, 0.02, 2), served("shenandoah", 256, 0.3, 0.3, 4),
                served("g1", 128, 20, 20, 3), served("g1", 256, 9.5, 9.5, 2.1)}};
  if (!goal.empty()) results.goals = {goal};
  save_recommendations(results);
  return results;
}

TEST(Advice, NeverRecommendsAStarvedHeap) {
  for (const char* goal : {"pause_max_ns<1ms", "pause_p99_ns<1ms"}) {
    const results::Results results = shop(goal);
    EXPECT_EQ(results.recommended, Strings{"shenandoah/256MiB"}) << goal;
    const Advice advice = advise(results).at(0);
    EXPECT_THAT(advice.conclusion, HasSubstr("the cheapest that meets it is zgc at heap=512MiB"));
    EXPECT_THAT(join(advice.evidence),
                HasSubstr("at heap=128MiB, longest pause or stall is 66.0 ms"));
  }
}

TEST(Advice, NeedsTheWholeIntervalToMeetTheGoal) {
  EXPECT_EQ(shop("pause_max_ns<10ms").recommended, Strings{"shenandoah/256MiB"});
  EXPECT_EQ(shop("pause_max_ns<11ms").recommended, Strings{"g1/256MiB"});
  EXPECT_THAT(advise(shop("pause_max_ns<21us")).at(0).conclusion, HasSubstr("Measure for longer"));
}

TEST(Advice, SaysThatNoneDoes) {
  EXPECT_THAT(advise(shop("pause_max_ns<1us")).at(0).conclusion, HasSubstr("none meets"));
  EXPECT_THAT(advise(shop("latency_p99_ns<1s")).at(0).conclusion,
              HasSubstr("it has no latency_p99_ns"));
  EXPECT_TRUE(shop("latency_p99_ns<1s").recommended.empty());
}

TEST(Advice, WithNoGoalTakesTheSmallestHeapThatIsCheap) {
  EXPECT_EQ(shop("").recommended, Strings{"g1/256MiB"});
}

TEST(Goal, OnTheSumOfPausesCountsEveryStall) {
  Cell cell = served("zgc", 64, 0.014, 66, 1);
  cell.metrics.push_back(testing::metric("pause_total_ns", 1e6));
  cell.metrics.push_back(testing::metric("hold_total_ns", 3e9));
  EXPECT_EQ(check_goal(parse_goal("pause_total_ns<100ms", ""), cell).attainment,
            Attainment::kMissed);
}

TEST(Advice, TakesNoCostFromACellThatFailedRequests) {
  results::Results results{.cells = {served("g1", 64, 1, 1, 0.1), served("g1", 128, 1, 1, 5)}};
  results.cells[0].metrics.push_back(testing::metric("request_errors", 900, "count"));
  save_recommendations(results);
  EXPECT_EQ(results.recommended, Strings{"g1/128MiB"});
}

TEST(Goal, OnPausesIsNotMetByALogThatLacksItsStalls) {
  Cell cell = served("shenandoah", 64, 0.04, 0.04, 1);
  cell.metrics[1].value.reset();
  EXPECT_EQ(check_goal(parse_goal("pause_max_ns<1ms", ""), cell).attainment, Attainment::kUnknown);
}

TEST(Goal, IsMissedByACellThatFailedRequests) {
  Cell cell = served("g1", 64, 1, 1, 1);
  const Goal goal = parse_goal(" cpu_ns <= 2 s", "");
  EXPECT_EQ(check_goal(goal, cell).attainment, Attainment::kMet);
  EXPECT_EQ(check_goal(parse_goal("cpu_ns>2s", ""), cell).attainment, Attainment::kMissed);
  cell.metrics.push_back(testing::metric("request_errors", 3, "count"));
  EXPECT_EQ(check_goal(goal, cell).attainment, Attainment::kMissed);
  for (const char* text :
       {"cpu_ns", "cpu_ns<5", "cpu<5ms", "pause_p98_ns<1ms", "cpu_ns<5MiB", "<"}) {
    EXPECT_THROW(parse_goal(text, ""), UsageError) << text;
  }
}

}  // namespace
}  // namespace tare::reports
