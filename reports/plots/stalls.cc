#include <algorithm>
#include <cmath>

#include "reports/model/labels/sweeps.h"
#include "reports/plots/curves.h"
#include "reports/plots/report_plots.h"
#include "reports/plots/rows.h"
#include "reports/plots/series.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

constexpr const char* kWhatAStallIs =
    "A stall is the gap between a worker's clock reads, which follow each few microseconds of "
    "work, less what the machine plainly caused. The noise is the whole gap with no collector, for "
    "as long and with as "
    "many CPUs busy.";

// The mean over the repetitions of the share of time in gaps of at least each length.
std::vector<Point> tail_of(const Cell& cell, std::string_view series) {
  constexpr double kShortestNs = 1000;
  constexpr double kStep = 1.1;
  const auto repetitions = series_parts(cell, series, "repetition", "gap_ns", "time_ratio");
  std::vector<Point> points;
  for (int step = 0; !repetitions.empty() && step < 300; ++step) {
    const double gap_ns = std::round(kShortestNs * std::pow(kStep, step));
    double share = 0;
    for (const auto& [repetition, tail] : repetitions) {
      const auto found =
          std::find_if(tail.begin(), tail.end(), [&](const Point& at) { return at.x >= gap_ns; });
      if (found != tail.end()) share += found->y / static_cast<double>(repetitions.size());
    }
    if (share <= 0) break;
    points.push_back({.x = gap_ns, .y = share, .source = Source::kClock});
  }
  return points;
}

// The median utilisation at each window length that every repetition has.
std::vector<Point> utilisation_of(const Cell& cell, std::string_view series) {
  const auto repetitions = series_parts(cell, series, "repetition", "window_ns", "utilisation");
  std::vector<Point> points =
      medians_by_x(series_points(cell, series, "window_ns", "utilisation"), repetitions.size());
  for (Point& point : points) point.source = Source::kClock;
  return points;
}

// A series, the matching series of the machine's noise, and how to turn either into a curve.
struct SeriesSpec {
  const char* series;
  const char* noise_series;
  std::vector<Point> (*points_of)(const Cell&, std::string_view);
};

void add_series_plots(const Cells& group, Plot base, const SeriesSpec& spec, const Palette& palette,
                      std::vector<Plot>& plots) {
  const Cells chosen = at_one_size(group);
  base.name += " " + group.front()->workload;
  base.title += ": " + group.front()->workload;
  if (chosen.size() < group.size()) {
    base.caption.push_back(std::string("series/") + spec.series + ".csv has the other settings.");
  }
  for (const Panel& panel : panels_of(chosen, "", "collector", palette)) {
    Plot plot = plot_for(panel, base);
    bool has_noise = false;
    for (const Curve& curve : panel.curves) {
      const Cell& cell = *curve.cells.front();
      plot.layers.push_back(
          {.name = curve.name, .style = curve.style, .points = spec.points_of(cell, spec.series)});
      plot.layers.push_back({.mark = Mark::kNoiseCurve,
                             .name = curve.name,
                             .in_legend = false,
                             .style = curve.style,
                             .points = spec.points_of(cell, spec.noise_series)});
      has_noise = has_noise || !plot.layers.back().points.empty();
    }
    if (has_noise) plot.subtitle += " Thin: the machine's own noise.";
    finish_plot(std::move(plot), plots);
  }
}

// One percentile of the stalls, of the noise and of the pauses.
struct StallPercentile {
  std::string name;
  const MetricInfo& stall;
  const MetricInfo& noise;
  const MetricInfo& pause;
};

void add_stall_rows(const Cells& cells, const StallPercentile& percentile, const std::string& title,
                    const Palette& palette, std::vector<Plot>& plots) {
  const RowSpec spec{
      .base = {.name = "stalls-" + percentile.name,
               .title = title + " beside the pause and the machine's noise",
               .subtitle =
                   "Filled: the stall, with its interval. Hollow: the pause. + is the noise.",
               .caption = {kWhatAStallIs, percentile.name == "p99"
                                              ? "The stalls' p99 is weighted by time, and "
                                                "the pauses' by count."
                                              : ""},
               .x = {.label = "duration", .unit = "ns"}},
      .metric = percentile.stall,
      .floor = percentile.noise,
      .floor_mark = Mark::kNoise,
      .beside = percentile.pause,
      .beside_name = "pause",
      .subject = "collector"};
  append_all(plots, row_plots(collector_cells(cells, spec.metric, by_live_size), spec, palette));
}

}  // namespace

std::vector<Plot> stall_plots(const Cells& cells, const Palette& palette) {
  std::vector<Plot> plots;
  add_stall_rows(cells, {"p99", metrics::kStallP99Ns, metrics::kNoiseP99Ns, metrics::kPauseP99Ns},
                 "p99 stall", palette, plots);
  add_stall_rows(cells, {"max", metrics::kStallMaxNs, metrics::kNoiseMaxNs, metrics::kPauseMaxNs},
                 "Worst stall", palette, plots);
  const Plot tails{
      .name = "stall-time",
      .title = "Time spent in stalls",
      .subtitle = "Over all repetitions. Lower is better; a curve crosses 1% near its p99.",
      .caption = {"A curve ends at its worst stall."},
      .x = {.label = "stall", .unit = "ns", .log = true},
      .y = {.label = "time in stalls this long or longer", .unit = "share", .log = true}};
  const Plot utilisation{
      .name = "mmu",
      .title = "Minimum mutator utilisation",
      .subtitle = "Medians. Higher and further left is better.",
      .caption = {"The least share of any window of that length in which one worker was not in a "
                  "stall of over 20 µs. It leaves 0 after the worst stall."},
      .x = {.label = "window", .unit = "ns", .log = true},
      .y = {.label = "least share left to the mutator", .unit = "share"}};
  for (const Cells& group : collector_experiments(cells, metrics::kStallMaxNs)) {
    add_series_plots(group, tails, {"stalls", "noise", tail_of}, palette, plots);
    add_series_plots(group, utilisation, {"mmu", "noise_mmu", utilisation_of}, palette, plots);
  }
  return plots;
}

}  // namespace tare::reports
