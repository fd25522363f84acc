#include <algorithm>

#include "reports/figures/activity.h"
#include "reports/figures/testing.h"

namespace tare::reports::figures::testing {
namespace {

// Three repetitions of 20 cycles. Each has a start pause of 1 µs, unless the collector is stw.
Cell paused(const std::string& collector, const std::string& barrier, int live_mib, double ns) {
  const double live = live_mib * 0x1p20;
  Cell cell = fake_cell(
      "garbage", "null+" + collector,
      {{"live", std::to_string(live_mib) + "MiB"}, {"workers", "1"}},
      {steady("pause_p50_ns", ns), steady("pause_p99_ns", ns), steady("live_bytes", live)});
  if (!barrier.empty()) cell.params.push_back({"barrier", barrier});
  Series pauses{"pauses", {"repetition", "kind", "live_bytes", "duration_ns"}};
  for (const double repetition : {1, 2, 3}) {
    for (int cycle = 0; cycle < 20; ++cycle) {
      if (collector != "stw") pauses.rows.push_back({repetition, "mark-start", live, 1000.0});
      pauses.rows.push_back({repetition, "mark-end", live, ns});
    }
  }
  cell.series = {pauses};
  return cell;
}

struct HeapSweep {
  double stw_ns_per_mib = 1e6;
  double stw_base_ns = 0;
  double hybrid_ns = 5000;
  double insertion_ns_per_mib = 100;
  std::vector<int> sizes_mib{16, 64, 256};

  Assessment judge(const Claim& claim) const {
    std::vector<Cell> cells;
    for (const int mib : sizes_mib) {
      cells.push_back(paused("stw", "", mib, stw_base_ns + stw_ns_per_mib * mib));
      cells.push_back(paused("concurrent", "hybrid", mib, hybrid_ns));
      cells.push_back(paused("concurrent", "insertion", mib, 2e4 + insertion_ns_per_mib * mib));
    }
    return assess_cells(claim, cells);
  }
};

TEST(PauseVsHeap, NeedsGrowthAndShortConcurrentPauses) {
  const Claim claim = pause_vs_heap_claim();
  EXPECT_TRUE(gives(HeapSweep{}.judge(claim), kYes, "would reach one at about 1000 MiB"));
  EXPECT_TRUE(gives(HeapSweep{.stw_base_ns = 48e6}.judge(claim), kNo, "304 ms (4.75×)"));
  EXPECT_TRUE(gives(HeapSweep{.hybrid_ns = 3e6}.judge(claim), kNo, "1.17% of that"));
  EXPECT_TRUE(gives(HeapSweep{.sizes_mib = {4, 16, 64}}.judge(claim), kUnknown, "up to 64 MiB"));
  EXPECT_TRUE(gives(assess_cells(claim, {paused("stw", "", 16, 1)}), kUnknown, "both stw and"));
}

TEST(PauseZoom, NeedsShortPausesAndASlope) {
  const Claim claim = pause_zoom_claim();
  EXPECT_TRUE(gives(HeapSweep{}.judge(claim), kYes, "changes by 102 µs for each GiB"));
  EXPECT_TRUE(gives(HeapSweep{.insertion_ns_per_mib = 0}.judge(claim), kNo, "changes by 0 ns"));
  EXPECT_TRUE(gives(HeapSweep{.hybrid_ns = 2e6}.judge(claim), kNo, "180 of 360 pauses"));
  EXPECT_TRUE(gives(HeapSweep{.sizes_mib = {256}}.judge(claim), kUnknown, "A trend needs"));
}

TEST(PauseZoom, ManyShortPausesDontHideALargeHeapsFewLongOnes) {
  std::vector<Cell> cells;
  for (const char* barrier : {"hybrid", "insertion"}) {
    for (const int mib : {16, 32, 64})
      cells.push_back(paused("concurrent", barrier, mib, 1e3 * mib));
    cells.push_back(paused("concurrent", barrier, 1024, 500e6));
    cells.back().series[0].rows.resize(2);
  }
  const Assessment assessment = assess_cells(pause_zoom_claim(), cells);
  EXPECT_TRUE(gives(assessment, kNo, "361 of 362 pauses"));
  EXPECT_TRUE(gives(assessment, kNo, "longer pause is 500 ms"));
}

TEST(PauseZoom, HasAThousandthOfTheScaleUnlessThatWouldShowNothing) {
  const Plot usual = HeapSweep{}.judge(pause_zoom_claim()).plots.at(0);
  EXPECT_TRUE(usual.title.ends_with("at 1000× the scale")) << usual.title;
  EXPECT_NEAR(usual.y.high, 256e3, 0.1 * 256e3);
  const Plot wider = HeapSweep{.hybrid_ns = 512e3}.judge(pause_zoom_claim()).plots.at(0);
  EXPECT_TRUE(wider.title.ends_with("at 500× the scale")) << wider.title;
  EXPECT_TRUE(wider.subtitle.starts_with("720 pauses, of which 0 off the top")) << wider.subtitle;
}

// `tight` and `roomy` are concurrent's times, where stw's are all 100.
std::vector<Cell> headrooms(const std::string& workload, const std::vector<double>& tight,
                            const std::vector<double>& roomy) {
  std::vector<Cell> cells;
  for (const auto& [headroom, times] : {std::pair{"50", tight}, {"400", roomy}}) {
    cells.push_back(
        fake_cell(workload, "null+stw", {{"headroom", headroom}}, {steady("wall_ns", 100)}));
    cells.push_back(fake_cell(workload, "null+concurrent", {{"headroom", headroom}},
                              {sampled("wall_ns", times)}));
  }
  return cells;
}

TEST(Headroom, SplayMustWinBackHalfOfACost) {
  const auto judge = [](const std::vector<double>& tight, const std::vector<double>& roomy,
                        double cpus = 2) {
    return assess_cells(splay_headroom_claim(), headrooms("splay", tight, roomy), cpus);
  };
  EXPECT_TRUE(gives(judge({130, 140, 150}, {105, 110, 115}), kYes, "limit of 1.20×"));
  EXPECT_TRUE(gives(judge({130, 140, 150}, {121, 125, 130}), kNo, "1.25×"));
  EXPECT_TRUE(gives(judge({90, 95, 99}, {80, 80, 80}), kNo, "0.95×"));
  EXPECT_TRUE(gives(judge({130, 140, 150}, {105, 110, 125}), kUnknown, "within the noise"));
  EXPECT_TRUE(gives(judge({130, 140, 150}, {115, 125, 130}), kUnknown, "within the noise"));
  EXPECT_TRUE(gives(judge({140}, {110}), kUnknown, "needs 3 repetitions"));
  EXPECT_TRUE(gives(judge({130, 140, 150}, {105, 110, 115}, 1), kUnknown, "two CPUs"));
}

TEST(Headroom, JsonMustEndUpFaster) {
  const auto judge = [](const std::vector<double>& roomy) {
    return assess_cells(json_headroom_claim(), headrooms("json", {130, 140, 150}, roomy));
  };
  EXPECT_TRUE(gives(judge({90, 95, 99}), kYes, "0.95×"));
  EXPECT_TRUE(gives(judge({101, 102, 103}), kNo, "limit of 1.00×"));
  EXPECT_TRUE(gives(judge({90, 95, 101}), kUnknown, "within the noise"));
}

// 100 ms of marking, in which task 1 allocates, task 2 spins, and one task assists.
Activity one_cycle(double background_ms, std::uint64_t assister) {
  return {.threads = {{10, {.tasks = {{0, 200e6, 1}}, .assists = {{60e6, 70e6, assister}}}},
                      {11, {.tasks = {{0, 200e6, 2}}}},
                      {12, {.background = {{50e6, 50e6 + background_ms * 1e6}, {160e6, 170e6}}}}},
          .pauses = {{49.99e6, 50e6}, {150e6, 150.01e6}},
          .markings = {{50e6, 150e6}},
          .spinners = {2}};
}

TEST(Timeline, NeedsAQuarterOfTheCpusAndNoAssistByASpinner) {
  EXPECT_TRUE(gives(assess_activity(one_cycle(50, 1), 2), kYes, "25.0% of 2 CPUs"));
  EXPECT_TRUE(gives(assess_activity(one_cycle(50, 1), 4), kNo, "12.5% of 4 CPUs"));
  EXPECT_TRUE(gives(assess_activity(one_cycle(70, 1), 2), kNo, "35.0%"));
  // Those spans are long only because the marker was preempted in them.
  EXPECT_TRUE(gives(assess_activity(one_cycle(70, 1), 2, 0.5), kYes, "25.0%"));
  EXPECT_TRUE(gives(assess_activity(one_cycle(50, 2), 2), kNo, "Those that don't made 1"));
  EXPECT_TRUE(gives(assess_activity(one_cycle(25, 1), 1), kUnknown, "On one CPU"));
  Activity without_spinners = one_cycle(50, 1);
  without_spinners.spinners.clear();
  EXPECT_TRUE(gives(assess_activity(without_spinners, 2), kUnknown, "without allocating"));
  EXPECT_TRUE(gives(assess_activity({}, 2), kUnknown, "no whole cycle"));

  Cell traced = fake_cell("garbage", "compact+concurrent+trace", {}, {});
  traced.trace = "gone.trace";
  EXPECT_TRUE(gives(assess_cells(timeline_claim(), {traced}), kUnknown, "nowhere/gone.trace"));
}

TEST(Timeline, DrawsEachSpanInItsThreadsRow) {
  const Plot plot = assess_activity(one_cycle(50, 1), 2).plots.at(0);
  ASSERT_EQ(plot.rows.size(), 3U);
  EXPECT_EQ(plot.rows[0].figure, "10% assists");
  EXPECT_EQ(plot.rows[2].figure, "50% marking");
  // The window opens a quarter of the marking before it.
  const Point assist = results::find(plot.layers, "assist")->points.at(0);
  EXPECT_EQ(std::tuple(assist.y, assist.low, assist.high), std::tuple(0.0, 35e6, 45e6));
  const Point sweep = results::find(plot.layers, "background sweeping")->points.at(0);
  EXPECT_EQ(std::tuple(sweep.y, sweep.low, sweep.high), std::tuple(2.0, 135e6, 145e6));
}

Assessment stops(double under_4, double from_4_to_8, double over_1000, double cpus = 2) {
  Cell cell = fake_cell("garbage", "null+stw+safepoint", {}, {});
  cell.series = {{"safepoint_histogram",
                  {"below_ns", "pauses"},
                  {{4000.0, under_4}, {8000.0, from_4_to_8}, {2'048'000.0, over_1000}}}};
  return assess_cells(safepoint_claim(), {cell}, cpus);
}

TEST(Safepoint, NeedsMostStopsInJuliasRange) {
  EXPECT_TRUE(gives(stops(100, 600, 300), kYes, "10.0% take under 4 µs, 60.0% take 4–16 µs"));
  EXPECT_TRUE(
      gives(stops(100, 600, 300), kYes, "sample: of 1948 stops, 0% take under 4 µs, 92.8%"));
  EXPECT_TRUE(gives(stops(600, 400, 0), kNo, "60.0% take under"));
  EXPECT_TRUE(gives(stops(0, 400, 600), kNo, "60.0% take longer"));
  EXPECT_TRUE(gives(stops(10, 60, 30), kUnknown, "has 100"));
  EXPECT_TRUE(gives(stops(100, 600, 300, 1), kUnknown, "two CPUs"));
}

Assessment herd(double wakings, double woken, double found_work) {
  return assess_cells(
      herd_claim(),
      {fake_cell("server", "null+concurrent+herd", {{"workers", "6"}, {"wake", "all"}},
                 {steady("waking_count", wakings), steady("workers_woken", woken),
                  steady("found_work", found_work), steady("woken_per_task", 1)})});
}

TEST(Herd, NeedsManyWokenAndAtMostOneOfUse) {
  EXPECT_TRUE(gives(herd(1000, 4500, 900), kYes, "wakes 4.50 of the other 5"));
  EXPECT_TRUE(gives(herd(1000, 2000, 900), kNo, "wakes 2.00"));
  EXPECT_TRUE(gives(herd(1000, 4500, 1500), kNo, "1.50 find work"));
  EXPECT_TRUE(gives(herd(1000, 4500, 0), kUnknown, "No woken worker"));
  EXPECT_TRUE(gives(herd(100, 450, 90), kUnknown, "has 100"));
}

}  // namespace
}  // namespace tare::reports::figures::testing
