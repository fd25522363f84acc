#include <fmt/core.h>

#include <algorithm>

#include "reports/model/labels/quantity.h"
#include "reports/plots/report_plots.h"
#include "reports/plots/rows.h"
#include "tare/metric_table.h"

namespace tare::reports {

std::vector<Plot> benchmark_plots(const Cells& cells, const Palette& /*palette*/) {
  constexpr std::size_t kRowsInPlot = 30;
  constexpr std::size_t kMostPlots = 8;
  // A command that serves, or that ran on several collectors or heaps, has other plots.
  const auto is_shown = [](const Cell& cell) {
    return is_benchmark(cell) ||
           (is_command(cell) && measured(cell, metrics::kPauseCount) == nullptr &&
            measured(cell, metrics::kCpuNsPerRequest) == nullptr);
  };
  const Cells timed = with_metric(filter(cells, is_shown), metrics::kWallNs);
  if (timed.empty()) return {};
  RowSpec spec{
      .base = {.name = "benchmarks",
               .title = is_command(*timed.front()) ? "Time for one run" : "Time for one iteration",
               .subtitle = "Filled: wall time, with its interval. Hollow: CPU time.",
               .x = {.label = "time", .unit = "ns"}},
      .metric = metrics::kWallNs,
      .beside = metrics::kCpuNs};
  spec.base.x = row_axis(timed, spec);
  const Style style = kBenchmarkStyle;
  const std::size_t shown = std::min(timed.size(), kRowsInPlot * kMostPlots);
  std::vector<Plot> plots;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i % kRowsInPlot == 0) plots.push_back(spec.base);
    Plot& plot = plots.back();
    const Cell& cell = *timed[i];
    const auto y = static_cast<double>(plot.rows.size());
    if (const Metric* cpu = measured(cell, metrics::kCpuNs); cpu != nullptr && *cpu->value > 0) {
      plot.layers.push_back({Mark::kRow,
                             cell.name + ": CPU",
                             /*in_legend=*/false,
                             variant_of(style, 1),
                             {{.x = *cpu->value, .y = y, .source = cpu->source}}});
    }
    const Metric& wall = *measured(cell, metrics::kWallNs);
    plot.layers.push_back({Mark::kRow,
                           cell.name,
                           /*in_legend=*/false,
                           style,
                           {{*wall.value, y, wall.low, wall.high, wall.source}}});
    plot.rows.push_back({.label = cell.name, .figure = format_quantity(*wall.value, "ns")});
  }
  number_titles(plots);
  if (shown < timed.size()) {
    plots.back().caption.push_back(fmt::format(
        "The first {} benchmarks are drawn. The table has all {}.", shown, timed.size()));
  }
  return plots;
}

}  // namespace tare::reports
