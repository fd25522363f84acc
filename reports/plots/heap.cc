#include <fmt/core.h>

#include <algorithm>

#include "reports/model/labels/sweeps.h"
#include "reports/model/series.h"
#include "reports/plots/curves.h"
#include "reports/plots/report_plots.h"
#include "reports/plots/rows.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

void add_time_space_plots(const Cells& group, const char* swept, const Palette& palette,
                          std::vector<Plot>& plots) {
  const Cells cells = in_sweep_of(group, swept);
  const Cells timed = with_metric(cells, metrics::kLowerBoundWallRatio);
  const bool all_have_limits = with_metric(timed, metrics::kHeapLimitBytes).size() == timed.size();
  const MetricInfo& size = all_have_limits ? metrics::kHeapLimitBytes : metrics::kPeakRssBytes;
  for (const Panel& panel : panels_of(cells, swept, "collector", palette)) {
    for (const auto& [metric, words] : {std::pair{metrics::kLowerBoundWallRatio, "wall"},
                                        std::pair{metrics::kLowerBoundCpuRatio, "CPU"}}) {
      const std::string& workload = cells.front()->workload;
      Plot plot = plot_for(
          panel,
          {.name = fmt::format("time-space {} {}", words, workload),
           .title = fmt::format("Overhead in {} time against heap size: {}", words, workload),
           .subtitle = "Medians with their intervals. Lower and further left is better.",
           .caption =
               {"Each time is divided by the least that any cell took once its collection is "
                "taken out, so the true overhead is at least this."},
           .x = {.label = all_have_limits ? "heap limit" : "peak resident memory",
                 .unit = "bytes",
                 .log = true},
           .y = {.label = "lower-bound overhead", .unit = "times"}});
      for (const Curve& curve : panel.curves) {
        Layer layer{.name = curve.name, .style = curve.style};
        for (const Cell* cell : with_metric(with_metric(curve.cells, metric), size)) {
          layer.points.push_back(point_of(*value_of(*cell, size), *measured(*cell, metric)));
        }
        plot.layers.push_back(std::move(layer));
        note_out_of_memory(plot, curve, swept);
      }
      finish_plot(std::move(plot), plots);
    }
  }
}

// At each pause of the first repetition.
std::vector<Point> fragmentation_of(const Cell& cell) {
  const auto column = [&](const char* name) { return results::numbers_in(cell, "pauses", name); };
  const std::vector<double> repetitions = column("repetition");
  const std::vector<double> times = column("time_ns");
  const std::vector<double> committed = column("committed_bytes");
  const std::vector<double> live = column("live_bytes");
  const std::size_t rows =
      std::min({repetitions.size(), times.size(), committed.size(), live.size()});
  std::vector<Point> points;
  for (std::size_t row = 0; row < rows && repetitions[row] == repetitions.front(); ++row) {
    if (live[row] <= 0) continue;
    points.push_back(
        {.x = times[row], .y = committed[row] / live[row], .source = Source::kReported});
  }
  return points;
}

void add_fragmentation_plots(const Cells& cells, const Palette& palette, std::vector<Plot>& plots) {
  for (const Panel& panel : panels_of(cells, "", "collector", palette)) {
    Plot plot = plot_for(
        panel, {.name = "fragmentation " + cells.front()->workload,
                .title = "Committed over live memory in time: " + cells.front()->workload,
                .subtitle = "At each pause of one repetition, as the collector reports it.",
                .caption = {"The headroom accounts for 2× by default. What lies above that is lost "
                            "to fragmentation, side tables and overshoot."},
                .x = {.label = "time since timing began", .unit = "ns"},
                .y = {.label = "committed over live", .unit = "times"}});
    for (const Curve& curve : panel.curves) {
      plot.layers.push_back({.name = curve.name,
                             .style = curve.style,
                             .points = fragmentation_of(*curve.cells.front())});
    }
    finish_plot(std::move(plot), plots);
  }
}

}  // namespace

std::vector<Plot> heap_plots(const Cells& cells, const Palette& palette) {
  std::vector<Plot> plots;
  for (const Cells& group : collector_experiments(cells, metrics::kLowerBoundWallRatio)) {
    for (const char* swept : {"heap", "headroom"})
      add_time_space_plots(group, swept, palette, plots);
  }
  const RowSpec smallest{
      .base = {.name = "min-heap",
               .title = "Smallest working heap",
               .subtitle = "Found by search, to within 2%. Further left is better.",
               .x = {.label = "heap limit", .unit = "bytes"}},
      .metric = metrics::kMinHeapBytes,
      .subject = "collector"};
  append_all(plots, row_plots(with_metric(cells, smallest.metric), smallest, palette));
  for (const Cells& group : collector_experiments(cells, metrics::kFragmentationRatio)) {
    add_fragmentation_plots(at_one_size(group), palette, plots);
  }
  return plots;
}

}  // namespace tare::reports
