#include "reports/model/answers/ranking.h"

#include <gtest/gtest.h>

#include "reports/model/answers/phrases.h"
#include "reports/model/labels/display.h"
#include "reports/testing.h"

namespace tare::reports {
namespace {

std::string order_of(const Ranking& ranking) {
  std::string order;
  for (const RankedPlugin& plugin : ranking.plugins) {
    order += std::to_string(plugin.rank.value_or(0)) + " " + plugin.name + "; ";
  }
  return order;
}

double answer_of(const RankedPlugin& plugin) {
  return plugin.scores.front().value_or(Metric{}).value.value_or(0);
}

TEST(Ranking, ComparesOnlyWhatAllRanAndWithholdsRanksFromTheLossyAndTheWrong) {
  results::Results results;
  const auto add = [&](const std::string& tracer, const std::string& shape, double cost) {
    results.cells.push_back(testing::cell("events", tracer, "stw", {{"shape", shape}},
                                          {testing::metric("ns_per_event", cost)}));
    results.cells.back().metrics.front().samples.clear();
  };
  for (const auto& [tracer, cost] :
       {std::pair{"slow", 50}, {"good", 10}, {"close", 11}, {"wrong", 2}, {"lossy", 1}}) {
    add(tracer, "ints", cost);
    add(tracer, "string", 4 * cost);
  }
  results.cells.back().metrics.push_back(testing::metric("events_lost", 93));
  results.cells.back().metrics.push_back(testing::metric("events_emitted", 100));
  add("slow", "empty", 0.001);
  results.conformance = {testing::check("tracer", "wrong", "order", results::CheckResult::kFail)};
  results = for_display(results);
  const Ranking ranking = rankings(all_cells(results)).at(0);
  EXPECT_EQ(order_of(ranking), "1 good; 1 close; 3 slow; 0 lossy; 0 wrong (non-conforming); ");
  EXPECT_NEAR(answer_of(ranking.plugins.at(2)), 100, 1e-9);
  EXPECT_EQ(describe_scope(ranking, ranking.criteria.front()),
            "averaged over 2 settings of events");
}

TEST(Ranking, GoesByHistoryAndNotBytesWhereNothingWasTimed) {
  results::Results results;
  for (const auto& [tracer, bytes, kept] : {std::tuple{"small", 8, 100}, {"long", 12, 190}}) {
    results.cells.push_back(testing::cell(
        "retention", tracer, "stw", {},
        {testing::metric("bytes_per_event", bytes), testing::metric("retention_events", kept)}));
  }
  EXPECT_EQ(order_of(rankings(all_cells(results)).at(0)), "1 long; 2 small; ");
}

TEST(Ranking, WeighsWorkloadsEquallyAndShowsWorstCasesAndReversals) {
  results::Results results;
  const auto add = [&](const std::string& workload, const std::string& live, double a, double b) {
    for (const auto& [collector, stall_ns] : {std::pair{"a", a}, {"b", b}}) {
      results.cells.push_back(testing::cell(workload, "null", collector, {{"live", live}},
                                            {testing::metric("stall_p99_ns", stall_ns)}));
    }
  };
  add("garbage", "1MiB", 1e3, 1e6);
  add("garbage", "1GiB", 1e7, 1e6);
  add("splay", "1MiB", 1e3, 1e6);
  const Ranking ranking = rankings(all_cells(results)).at(0);
  EXPECT_EQ(order_of(ranking), "1 a; 2 b; ");
  EXPECT_NEAR(answer_of(ranking.plugins.at(0)), 1e4, 1e-6);
  EXPECT_EQ(describe_worst_case(ranking, ranking.plugins.at(0)),
            "10.0 ms on garbage with live=1GiB");
  EXPECT_EQ(describe_reversals(ranking),
            "The order reverses: b beats a on garbage with live=1GiB.");
}

TEST(Ranking, KnowsAVariantWhereItsSiblingsDidNotRun) {
  results::Results results;
  const auto add = [&](const char* workload, const char* mode, double stall_ns) {
    const Metric stall = testing::metric("stall_p99_ns", stall_ns);
    results.cells.push_back(*mode == 0
                                ? testing::cell(workload, "null", "plain", {}, {stall})
                                : testing::cell(workload, "null", "a", {{"mode", mode}}, {stall}));
  };
  add("garbage", "", 9e6);
  add("garbage", "x", 1e3);
  add("garbage", "y", 1e5);
  add("splay", "", 9e6);
  add("splay", "x", 1e3);
  EXPECT_EQ(order_of(rankings(all_cells(results)).at(0)), "1 a, mode=x; 2 a, mode=y; 3 plain; ");
}

TEST(Ranking, TellsApartByPairingWhatDriftMakesOverlap) {
  results::Results results;
  for (const auto& [tracer, factor] : {std::pair{"quick", 1.0}, {"slow", 1.05}}) {
    Metric cost = testing::metric("ns_per_event", 20 * factor);
    cost.samples.clear();
    for (const double drift : {16, 18, 19, 20, 20, 21, 22, 24})
      cost.samples.push_back(drift * factor);
    results.cells.push_back(testing::cell("events", tracer, "stw", {}, {cost}));
  }
  EXPECT_EQ(order_of(rankings(all_cells(results)).at(0)), "1 quick; 2 slow; ");
}

}  // namespace
}  // namespace tare::reports
