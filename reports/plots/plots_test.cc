#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/formats/text.h"
#include "reports/model/labels/display.h"
#include "reports/plots/csv.h"
#include "reports/plots/report_plots.h"
#include "reports/plots/testing.h"
#include "runtime/base/random.h"

namespace tare::reports {
namespace {

using testing::has;

std::vector<Plot> plots_of(const results::Results& results, auto make_plots) {
  return make_plots(all_cells(results), Palette(all_cells(results)));
}

std::string legend_of(const Plot& plot) {
  std::vector<std::string> entries;
  for (const Layer& layer : plot.layers) {
    if (layer.in_legend) entries.push_back(layer.name + ":" + std::to_string(layer.points.size()));
  }
  return join_nonempty(entries, " | ");
}

TEST(Axis, AnyRangeIsHeldAndGetsAFewDistinctTicks) {
  Random random(1);
  for (int round = 0; round < 3000; ++round) {
    const double least = std::exp(random.below(2500) / 100.0);
    const double most = least * std::exp(std::pow(random.below(100) / 100.0, 3) * 12);
    const char* unit = std::array{"ns", "bytes", "count", "times"}[random.below(4)];
    const Axis axis = fitted({.unit = unit, .log = round % 2 == 0}, {least, most});
    ASSERT_TRUE(axis.low < least && axis.high > most);
    std::set<std::string> texts;
    for (const Tick& tick : axis.ticks) texts.insert(tick.text);
    ASSERT_EQ(texts.size(), axis.ticks.size());
    ASSERT_TRUE(texts.size() >= 2 && texts.size() <= 10) << least << " to " << most << " " << unit;
  }
}

TEST(Axis, ALongTimeHasTicksInMinutesHoursOrDays) {
  const auto ticks = [](double seconds, bool log = false) {
    Strings texts;
    for (const Tick& tick : fitted({.unit = "ns", .log = log}, {1e9, seconds * 1e9}).ticks) {
      texts.push_back(tick.text);
    }
    return join(texts);
  };
  EXPECT_EQ(ticks(200), "0, 50 s, 100 s, 150 s, 200 s");
  EXPECT_EQ(ticks(300), "0, 1 min, 2 min, 3 min, 4 min, 5 min");
  EXPECT_EQ(ticks(84'000), "0, 5 h, 10 h, 15 h, 20 h");
  EXPECT_EQ(ticks(30 * 86'400), "0, 5 d, 10 d, 15 d, 20 d, 25 d, 30 d");
  EXPECT_EQ(ticks(20'000, true), "1 s, 10 s, 100 s, 1000 s, 10000 s");
}

TEST(Palette, ThirteenTracersLookDifferentAndBuiltInOnesNeverChange) {
  results::Results results;
  for (int i = 0; i < 12; ++i) {
    results.cells.push_back(testing::cell("w", std::to_string(i), "stw", {}, {}));
  }
  results.cells.push_back(testing::cell("w", "compact", "stw", {}, {}));
  const Palette palette(all_cells(results));
  std::set<std::string_view> colours;
  for (const Cell& cell : results.cells) colours.insert(palette.style(cell, {}, "tracer").colour);
  EXPECT_EQ(colours.size(), 13U);
  const Cell& compact = results.cells.back();
  EXPECT_EQ(palette.style(compact, {}, "tracer").colour,
            Palette({&compact}).style(compact, {}, "tracer").colour);
}

TEST(OverheadPlots, ShowLossBesideCostAndGiveEventsNoRatio) {
  const auto ratio = testing::metric("overhead_ratio", 1.5, "ratio");
  const results::Results results{
      .cells = {testing::cell("packets", "null", "stw", {}, {ratio}),
                testing::cell("packets", "lossy", "stw", {},
                              {ratio, testing::metric("events_lost", 93),
                               testing::metric("events_emitted", 100)}),
                testing::cell("events", "lossy", "stw", {},
                              {ratio, testing::metric("ns_per_event", 20),
                               testing::metric("clock_ns", 10)})}};
  const std::vector<Plot> plots = plots_of(results, overhead_plots);
  ASSERT_EQ(plots.size(), 2U);
  ASSERT_EQ(plots[0].rows.size(), 2U);
  EXPECT_EQ(plots[0].rows[1].figure, "1.50×, up to 93.0% lost");
  EXPECT_EQ(plot_csv(plots[1]), R"(x,y,low,high,kind,source,series
20,1,18,22,median,clock,"events, lossy"
10,1,9,11,clock,clock,"events, lossy"
)");
}

TEST(OverheadPlots, KeepATracerBesideItsPeersWhenItsOwnParameterIsSwept) {
  const auto cost = testing::metric("ns_per_event", 20);
  const results::Results results{
      .cells = {testing::cell("events", "compact", "stw", {{"backing", "memory"}}, {cost}),
                testing::cell("events", "compact", "stw", {{"backing", "file"}}, {cost}),
                testing::cell("events", "text", "stw", {}, {cost})}};
  const Plot plot = plots_of(results, overhead_plots).at(0);
  std::string labels;
  for (const RowText& row : plot.rows) labels += row.label + "; ";
  EXPECT_EQ(labels, "events; compact, backing=memory; compact, backing=file; text; ");
}

TEST(CounterPlots, CompareTracersAndSayWhenSimulated) {
  Metric misses = testing::metric("cache_misses", 5000, "count");
  misses.source = Source::kSimulated;
  const results::Results results{.cells = {testing::cell("packets", "null", "stw", {}, {misses}),
                                           testing::cell("packets", "text", "stw", {}, {misses}),
                                           testing::cell("json", "null", "stw", {}, {misses})}};
  const Plot plot = plots_of(results, counter_plots).at(0);
  ASSERT_EQ(plot.rows.size(), 3U);
  EXPECT_EQ(plot.rows[2].figure, "5.00k, simulated");
}

TEST(FootprintPlots, DivideMissesByOperationsAndSayWhenSimulated) {
  results::Results results{.cells = {testing::cell("footprint", "compact", "stw", {},
                                                   {testing::metric("cache_misses", 50),
                                                    testing::metric("operations", 200),
                                                    testing::metric("working_set_bytes", 4096)})}};
  results.cells[0].metrics[0].source = Source::kSimulated;
  const Plot plot = plots_of(results, footprint_plots).at(0);
  EXPECT_EQ(plot.layers.at(0).points.at(0).y, 0.25);
  EXPECT_TRUE(has(plot.y.label, "(simulated)"));
}

TEST(PausePlots, KeepCellsThatDifferApartAndMarkOutOfMemory) {
  results::Results results;
  for (const char* headroom : {"50", "200"}) {
    for (const int live_mib : {64, 256}) {
      results.cells.push_back(testing::paused_cell("stw", live_mib, 1e6));
      results.cells.back().params.push_back({"headroom", headroom});
    }
  }
  results.cells.back().status = results::Status::kOutOfMemory;
  results.cells.push_back(testing::paused_cell("stw", 64, 1e6));
  results.cells.back().workload = "unswept";
  results.cells.push_back(results.cells.back());  // The same cell from another run is no sweep.
  const std::vector<Plot> plots = plots_of(results, pause_plots);
  ASSERT_EQ(plots.size(), 1U);
  EXPECT_EQ(legend_of(plots[0]),
            "stw, headroom=50:2 | stw, headroom=200:1 | stw, headroom=200: out of memory:1");
  EXPECT_EQ(plots[0].layers.back().points[0].x, 256 * 0x1p20);
}

TEST(PausePlots, ThinningKeepsEveryOutlierAndSaysWhatItLeftOut) {
  results::Results results{.cells = {testing::paused_cell("stw", 64, 8e9)}};
  auto& rows = results.cells[0].series[0].rows;
  for (Random random(1); rows.size() < 50'000;) rows.push_back({1e4 + random.below(10'000), 6e7});
  rows.push_back({1e4, 0.0});
  const Plot plot = plots_of(results, pause_plots).at(0);
  const std::vector<Point>& scatter = plot.layers.at(0).points;
  EXPECT_LT(scatter.size(), 100U);
  EXPECT_EQ(
      std::count_if(scatter.begin(), scatter.end(), [](auto& point) { return point.y > 1e9; }), 3);
  EXPECT_TRUE(has(join_nonempty(plot.caption, " "), "Of 50001 pauses"));
  EXPECT_TRUE(has(join_nonempty(plot.caption, " "), "has no zero: 1 point of stw."));
}

TEST(PausePlots, FollowTheSweepOfLiveAndTellPhasesApart) {
  const std::vector<Plot> plots = plots_of(testing::swept_collectors(), pause_plots);
  ASSERT_EQ(plots.size(), 2U);
  EXPECT_EQ(legend_of(plots[0]), "concurrent:2 | go (reported):2");
  EXPECT_EQ(legend_of(plots[1]),
            "concurrent: mark-start:2 | concurrent: mark-end:2 | go: mark-start (reported):2 | "
            "go: mark-end (reported):2");
  const Layer& start = plots[1].layers[1];
  const Layer& end = plots[1].layers[3];
  EXPECT_EQ(start.points[0].y, 200);
  EXPECT_EQ(start.style.colour, end.style.colour);
  EXPECT_NE(start.style.point, end.style.point);
}

TEST(PausePlots, KeepCollectorsTogetherWhateverTheirOwnParameters) {
  results::Results results;
  for (const char* workers : {"1", "2"}) {
    for (const char* collector : {"stw", "boehm", "concurrent", "concurrent"}) {
      results.cells.push_back(testing::paused_cell(collector, 64, 1e6));
      results.cells.back().params.push_back({"workers", workers});
    }
    results.cells.end()[-2].params.push_back({"barrier", "hybrid"});
    results.cells.end()[-1].params.push_back({"barrier", "insertion"});
  }
  const std::vector<Plot> plots = plots_of(results, pause_plots);
  ASSERT_EQ(plots.size(), 2U);
  EXPECT_TRUE(has(legend_of(plots[0]), "stw"));
  EXPECT_TRUE(has(legend_of(plots[0]), "barrier=insertion"));
}

TEST(PausePlots, PutLogsBesideMeasuredCellsAgainstAHeapFigureThatTheyHave) {
  results::Results results{.cells = {testing::paused_cell("stw", 64, 1e6),
                                     testing::log_cell("/logs/a/gc.log", {1e8, 2e8, "", 4e8}),
                                     testing::log_cell("/logs/b/gc.log", {NAN, 2e8, NAN, 4e8})}};
  results.cells[0].series[0].columns.emplace_back("used_bytes");
  for (auto& row : results.cells[0].series[0].rows) row.emplace_back(9e7);
  const std::vector<Plot> plots = plots_of(for_display(results), pause_plots);
  ASSERT_EQ(plots.size(), 2U);
  EXPECT_EQ(legend_of(plots[0]), "stw:1 | a/gc.log, jvm-g1 (reported):1");
  EXPECT_TRUE(has(plots[0].x.label, "live bytes"));
  EXPECT_TRUE(has(join_nonempty(plots[0].caption, " "), "1 of 2 for a/gc.log"));
  EXPECT_TRUE(has(plots[1].x.label, "bytes in use"));
  EXPECT_TRUE(has(plot_csv(plots[1]), "\n90000000,1000000,900000,1100000,median,clock,stw\n"));
  EXPECT_TRUE(has(plot_csv(plots[1]), "\n300000000,8000000,,,median,reported,\"b/gc.log, jvm-g1"));
  EXPECT_NE(plots[0].layers.back().style.colour, plots[1].layers.back().style.colour);
}

TEST(StallPlots, SetStallsBesidePausesAndNoiseAndPoolTheCurves) {
  const std::vector<Plot> plots = plots_of(testing::swept_collectors(), stall_plots);
  ASSERT_EQ(plots.size(), 4U);
  EXPECT_EQ(plots[1].rows.at(3).label, "server (live=256MiB, headroom=100)");
  EXPECT_EQ(plots[1].rows.at(5).figure, "20.0 ms; pause 200 µs reported");
  EXPECT_TRUE(has(plot_csv(plots[1]), "\n500000,5,450000,550000,noise,"));
  EXPECT_TRUE(has(plot_csv(plots[2]), "\n1000,1,,,median,clock,go\n1100,0.233"));
  EXPECT_EQ(legend_of(plots[2]), "concurrent:24 | go:24");
  EXPECT_TRUE(has(plot_csv(plots[3]), "\n10000000,0.3,,,median,clock,go\n10000000,0.95,,,noise,"));
  EXPECT_TRUE(has(join_nonempty(plots[3].caption, " "), "live=256MiB"));
}

TEST(StallPlots, LeaveOutRunsThatOnlyCompareTracers) {
  results::Results results{.cells = {2, testing::observed_cell("stw", 64, 100, 1e6)}};
  results.cells[1].tracer = "text";
  EXPECT_EQ(plots_of(results, stall_plots).size(), 0U);
  results.cells.pop_back();
  EXPECT_EQ(plots_of(results, stall_plots).size(), 4U);
}

TEST(LatencyPlots, AreCurvesAlongEachSweepOrElseRows) {
  results::Results results = testing::swept_collectors();
  std::vector<Plot> plots = plots_of(results, latency_plots);
  ASSERT_EQ(plots.size(), 2U);
  EXPECT_TRUE(has(legend_of(plots[0]), "concurrent p50:2 | go p99.9:2 | go p99:2"));
  EXPECT_EQ(plots[1].layers.at(0).points.at(2).x, 5 * 64 * 0x1p20);
  results.cells.resize(2);
  plots = plots_of(results, latency_plots);
  ASSERT_EQ(plots.size(), 1U);
  EXPECT_EQ(plots[0].rows.at(2).figure, "20.0 ms; p50 10.0 µs");
}

TEST(CausePlots, StackTheMeanSharesAndCountStrangeCausesAsUnknown) {
  results::Results results{.cells = {testing::observed_cell("concurrent", 64, 100, 1e6),
                                     testing::observed_cell("go", 64, 100, 2e7)}};
  results.cells[0].series.push_back(
      {"latency_causes",
       {"repetition", "cause", "time_ratio"},
       {{1.0, "assist", 1.0}, {2.0, "assist", 0.5}, {2.0, "moon", 0.5}}});
  EXPECT_TRUE(plots_of(results, stall_cause_plots).empty());
  const std::vector<Plot> plots = plots_of(results, request_cause_plots);
  ASSERT_EQ(plots.size(), 1U);
  EXPECT_EQ(plots[0].rows.size(), 2U);
  ASSERT_EQ(plots[0].layers.size(), 2U);
  EXPECT_EQ(plots[0].layers[0].points.at(0).x, 0.75);
  EXPECT_EQ(plots[0].layers[1].name, "unknown");
  EXPECT_EQ(plots[0].layers[1].points.at(0).low, 0.75);
}

TEST(CollectionCostPlots, StackOnlyMeasuredPartsAndNameWhatRanOutOfMemory) {
  results::Results results = testing::swept_collectors();
  results.cells[5].status = results::Status::kOutOfMemory;
  const std::vector<Plot> plots = plots_of(results, collection_cost_plots);
  ASSERT_EQ(plots.size(), 3U);
  EXPECT_EQ(legend_of(plots[0]), "mutator:2 | assists:2");
  EXPECT_TRUE(has(plot_csv(plots[0]), "\n300000000,1,700000000,1000000000,part,clock,assists\n"));
  EXPECT_EQ(legend_of(plots[1]), "concurrent:3 | go:2");
  EXPECT_EQ(plots[1].layers[0].points[0].y, 2e9);
  EXPECT_TRUE(has(join_nonempty(plots[1].caption, " "), "go ran out of memory at headroom=50."));
}

TEST(RetentionPlots, ManyTracersGetAPlotForEachSkewAndSurvivalOneBudget) {
  results::Results results;
  for (const char* tracer : {"a", "b", "c", "d"}) {
    for (const int budget_mib : {1, 4, 16}) {
      for (const char* skew : {"0", "90"}) {
        results.cells.push_back(testing::retention_cell(tracer, budget_mib, skew, 32));
      }
    }
  }
  results.cells[0].metrics[0].value = 0;
  const std::vector<Plot> plots = plots_of(results, retention_plots);
  ASSERT_EQ(plots.size(), 4U);
  EXPECT_EQ(legend_of(plots[0]), "a:3 | b:3 | c:3 | d:3");  // With the point that is 0.
  EXPECT_EQ(plots[3].title, "Survival against age in 4 MiB, skew=90");
  EXPECT_EQ(plots[3].layers.at(0).points.at(1).y, 0.2);
}

TEST(SeriesCsv, JoinsColumnsAndDefusesFormulas) {
  results::Results results{.cells = {testing::cell("w", "=1+1", "stw", {{"k", "a,\"b\"\n"}}, {}),
                                     testing::cell("w", "t", "stw", {}, {})}};
  results.cells[0].series = {{"s", {"x", "@y"}, {{-0.1, " -cmd"}}}};
  results.cells[1].series = {{"s", {"z", "x"}, {{NAN, 1e15}}}};
  EXPECT_EQ(series_csvs(all_cells(results)).at(0).value,
            R"(cell,workload,tracer,collector,probes,k,x,'@y,z
w/=1+1/stw,w,'=1+1,stw,off,"a,""b"" ",-0.1,' -cmd,
w/t/stw,w,t,stw,off,,1000000000000000,,
)");
}

}  // namespace
}  // namespace tare::reports
