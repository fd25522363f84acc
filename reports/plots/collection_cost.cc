#include <fmt/core.h>

#include <array>

#include "reports/formats/text.h"
#include "reports/model/labels/sweeps.h"
#include "reports/plots/curves.h"
#include "reports/plots/report_plots.h"
#include "reports/plots/rows.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

// In Paul Tol's light scheme, so that none is taken for a plug-in's colour.
constexpr std::array<RowPart, 5> kCpuParts{{
    {metrics::kGcMutatorNs, "DDDDDD"},
    {metrics::kGcBackgroundMarkNs, "77AADD"},
    {metrics::kGcAssistNs, "EE8866"},
    {metrics::kGcSweepNs, "EEDD88"},
    {metrics::kGcPauseCpuNs, "44BB99"},
}};

void add_trade_off(const Panel& panel, const std::string& swept, const std::string& metric,
                   const std::string& words, std::vector<Plot>& plots) {
  std::vector<std::string> values;
  for (const Curve& curve : panel.curves) {
    for (const Cell* cell : curve.cells) add_once(values, setting(*cell, swept));
  }
  const std::string& workload = panel.curves.front().cells.front()->workload;
  constexpr std::size_t kLongestValues = 40;
  Plot plot = plot_for(
      panel,
      {.name = join_nonempty({words, "memory", workload}, " "),
       .title = fmt::format("{} time against peak memory: {}", words == "wall" ? "Wall" : words,
                            workload),
       .subtitle = fmt::format("A point for each {}: {}. Lower and further left is better.", swept,
                               elide(join_nonempty(values, ", "), kLongestValues)),
       .caption = {"Medians, with the time's interval. Compare collectors at equal memory, not at "
                   "equal settings."},
       .x = {.label = "peak resident memory", .unit = "bytes", .log = true},
       .y = {.label = words + " time", .unit = "ns"}});
  for (const Curve& curve : panel.curves) {
    Layer layer{.name = curve.name, .style = curve.style};
    for (const Cell* cell : with_metric(with_metric(curve.cells, metric), metrics::kPeakRssBytes)) {
      layer.points.push_back(
          point_of(*value_of(*cell, metrics::kPeakRssBytes), *measured(*cell, metric)));
    }
    plot.layers.push_back(std::move(layer));
    note_out_of_memory(plot, curve, swept);
  }
  finish_plot(std::move(plot), plots);
}

}  // namespace

std::vector<Plot> collection_cost_plots(const Cells& cells, const Palette& palette) {
  const RowSpec split{
      .base = {.name = "cpu-split",
               .title = "Where the CPU time goes",
               .subtitle =
                   "Bars are as each collector reported them; the point is the measured total.",
               .caption = {"Each part is its own median, so the parts need not add up to the "
                           "total. Barriers and allocation count as the mutator's. What a "
                           "collector doesn't report lies in the mutator's part, as Go's sweeping "
                           "does, or else between the bar and the point."},
               .x = {.label = "CPU time, all threads", .unit = "ns"}},
      .metric = metrics::kCpuNs,
      .subject = "collector",
      .parts = kCpuParts};
  // Only cells with a collected heap have a headroom.
  const Cells collected =
      filter(cells, [](const Cell& cell) { return !setting(cell, "headroom").empty(); });
  const Cells timed = collector_cells(collected, metrics::kCpuNs, at_one_size);
  std::vector<Plot> plots;
  if (!with_metric(timed, metrics::kGcMutatorNs).empty()) plots = row_plots(timed, split, palette);

  for (const Cells& group : collector_experiments(collected, metrics::kPeakRssBytes)) {
    for (const char* swept : {"headroom", "heap"}) {
      for (const Panel& panel : panels_of(in_sweep_of(group, swept), swept, "collector", palette)) {
        add_trade_off(panel, swept, metrics::kWallNs, "wall", plots);
        add_trade_off(panel, swept, metrics::kCpuNs, "CPU", plots);
      }
    }
  }
  return plots;
}

}  // namespace tare::reports
