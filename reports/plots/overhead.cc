#include <fmt/core.h>

#include "reports/formats/text.h"
#include "reports/model/labels/comparisons.h"
#include "reports/model/labels/counter_event.h"
#include "reports/plots/curves.h"
#include "reports/plots/report_plots.h"
#include "reports/plots/rows.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

// Adds `metric` against the working set; per operation unless it is the overhead.
void add_footprint_plots(const Cells& cells, const std::string& metric, const Plot& base,
                         const Palette& palette, std::vector<Plot>& plots) {
  for (const Panel& panel :
       panels_of(with_metric(cells, metric), "working_set", "tracer", palette)) {
    Plot plot = plot_for(panel, base);
    plot.x = {.label = "working set", .unit = "bytes", .log = true};
    for (const Curve& curve : panel.curves) {
      Layer layer{.name = curve.name, .style = curve.style};
      for (const Cell* cell : curve.cells) {
        const double divisor = metric == metrics::kOverheadRatio
                                   ? 1
                                   : value_of(*cell, metrics::kOperations).value_or(0);
        if (divisor <= 0) continue;
        layer.points.push_back(point_of(*value_of(*cell, metrics::kWorkingSetBytes),
                                        *measured(*cell, metric), divisor));
      }
      plot.layers.push_back(std::move(layer));
    }
    finish_plot(std::move(plot), plots);
  }
}

}  // namespace

std::vector<Plot> overhead_plots(const Cells& cells, const Palette& palette) {
  const Cells timed = without_brief_runs(cells);
  const Cells traced = filter(with_metric(timed, metrics::kOverheadRatio), [](const Cell& cell) {
    return !cell.is_baseline() && !cell.has(Trait::kMicroscope);
  });
  const Plot ratios{
      .name = "overhead",
      .title = "Tracing overhead",
      .subtitle = "Medians with their intervals. Further left is cheaper; 1× is free.",
      .caption = {"Each repetition is divided by the baseline's (tracer null, probes off) in the "
                  "same round. Where an interval crosses 1×, the cost is within the noise."},
      .x = {.label = "wall time over the untraced baseline's", .unit = "times"}};
  std::vector<Plot> plots = row_plots(traced, {ratios, metrics::kOverheadRatio}, palette);

  const Plot costs{
      .name = "event-cost",
      .title = "Cost of one event",
      .subtitle = "Medians with their intervals. + is the bare cost of that tracer's clock.",
      .caption = {"The workload does nothing but emit events, so this is the sustained cost with "
                  "warm caches. With the tracer null, it is that of the loop alone."},
      .x = {.label = "time per event", .unit = "ns"}};
  append_all(plots, row_plots(with_metric(timed, metrics::kNsPerEvent),
                              {costs, metrics::kNsPerEvent, metrics::kClockNs}, palette));
  if (timed.size() < cells.size() && !plots.empty()) {
    plots.front().caption.emplace_back(
        "Where a workload also ran at a much smaller size, those brief runs are in the tables "
        "only.");
  }
  return plots;
}

std::vector<Plot> footprint_plots(const Cells& cells, const Palette& palette) {
  const Cells footprint =
      filter(with_metric(cells, metrics::kWorkingSetBytes),
             [](const Cell& cell) { return cell.has(Trait::kSweepsWorkingSet); });
  std::vector<Plot> plots;
  add_footprint_plots(filter(footprint, std::not_fn(&Cell::is_baseline)), metrics::kOverheadRatio,
                      {.name = "footprint-overhead",
                       .title = "Overhead against working set",
                       .subtitle = "Medians with their intervals. Lower is cheaper; 1× is free.",
                       .y = {.label = "wall time over the baseline's", .unit = "times"}},
                      palette, plots);
  for (const auto& [metric, words] : {std::pair{metrics::kCacheMisses, "Cache misses"},
                                      std::pair{metrics::kL1dMisses, "L1d misses"}}) {
    add_footprint_plots(
        footprint, metric,
        {.name = fmt::format("footprint-{}", metric.key),
         .title = fmt::format("{} against working set",
                              capitalised(counter_event_or(footprint, metric, words))),
         .subtitle = "What a tracer adds is its height above null.",
         .y = {.label = "misses per operation", .unit = "count"}},
        palette, plots);
  }
  return plots;
}

std::vector<Plot> counter_plots(const Cells& cells, const Palette& palette) {
  std::vector<Plot> plots;
  for (const auto& [metric, words] : {std::pair{metrics::kCacheMisses, "Cache misses"},
                                      std::pair{metrics::kInstructions, "Instructions"}}) {
    const Cells counted = filter(with_metric(cells, metric), [](const Cell& cell) {
      return !cell.has(Trait::kSweepsWorkingSet) && !is_benchmark(cell);
    });
    // Plot only the cells that compare tracers or probe sinks. The tables show the rest.
    Cells compared;
    for (const Comparison& comparison : comparisons(counted)) {
      if (comparison.cells.size() > 1) append_all(compared, comparison.cells);
    }
    const Plot base{
        .name = metric,
        .title = capitalised(counter_event_or(counted, metric, words)),
        .subtitle = "Totals over all threads. What a tracer adds is its distance from null.",
        .x = {.label = "count", .unit = "count"}};
    append_all(plots, row_plots(compared, {base, metric}, palette));
  }
  return plots;
}

}  // namespace tare::reports
