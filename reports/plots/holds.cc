#include <fmt/core.h>

#include <algorithm>

#include "reports/model/labels/sweeps.h"
#include "reports/plots/curves.h"
#include "reports/plots/report_plots.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

// The pauses get a curve of their own only if some stall was longer.
void add_hold_curves(Plot& plot, const Curve& curve) {
  Layer holds{.name = curve.name, .style = curve.style};
  Layer pauses{.name = curve.name + ", pauses alone", .style = variant_of(curve.style, 1)};
  bool has_longer_stall = false;
  for (const Cell* cell : with_metric(curve.cells, metrics::kPauseMaxNs)) {
    const std::optional<double> size = heap_size_of(*cell);
    if (!size) continue;
    const Metric& pause = *measured(*cell, metrics::kPauseMaxNs);
    // Older results have only ZGC's stalls.
    const Metric* hold = &pause;
    for (const MetricInfo* row : {&metrics::kHoldMaxNs, &metrics::kAllocationStallMaxNs}) {
      if (value_of(*cell, *row) > hold->value) hold = measured(*cell, *row);
    }
    const Metric* stated = results::find(cell->metrics, metrics::kHoldMaxNs);
    if (stated != nullptr && !stated->value) holds.name = curve.name + ", stalls not logged";
    has_longer_stall = has_longer_stall || hold != &pause;
    holds.points.push_back(point_of(*size, *hold));
    pauses.points.push_back(point_of(*size, pause));
    if (is_log(*cell)) holds.points.back().note = pauses.points.back().note = cell->input;
  }
  plot.layers.push_back(std::move(holds));
  if (has_longer_stall) plot.layers.push_back(std::move(pauses));
}

void add_hold_plot(const Panel& panel, const std::string& subject, const std::string& swept,
                   std::vector<Plot>& plots) {
  Cells drawn;
  for (const Curve& curve : panel.curves)
    append_all(drawn, with_metric(curve.cells, metrics::kPauseMaxNs));
  if (drawn.empty()) return;
  const std::size_t limited = with_metric(drawn, metrics::kHeapLimitBytes).size();
  const char* other_size =
      is_log(*drawn.front()) ? "largest heap in the log" : "peak resident memory";
  Plot plot = plot_for(
      panel, {.name = "holds " + subject,
              .title = "Longest pause or stall against heap: " + subject,
              .subtitle = "By each runtime's own word. Lower and further left is better.",
              .caption = {"In a stall, the runtime holds one thread outside any pause, as when the "
                          "heap is too full to allocate in."},
              .x = {.label = limited == drawn.size() ? "heap limit"
                             : limited == 0          ? other_size
                                            : fmt::format("heap limit, or else {}", other_size),
                    .unit = "bytes",
                    .log = true},
              .y = {.label = "longest time that a thread was held", .unit = "ns", .log = true}});
  for (const Curve& curve : panel.curves) {
    add_hold_curves(plot, curve);
    note_out_of_memory(plot, curve, swept);
  }
  finish_plot(std::move(plot), plots);
}

// Empty unless some collector has logs at several sizes.
Panel panel_of_logs(const Cells& logs, const Palette& palette) {
  Panel panel;
  bool has_curve = false;
  for (const Cells& own : group_by(logs, {"collector"})) {
    panel.curves.push_back(
        {own.front()->collector, palette.style(*own.front(), {}, "collector"), own});
    has_curve = has_curve || std::ranges::any_of(own, [&](const Cell* log) {
                  return heap_size_of(*log) != heap_size_of(*own.front());
                });
  }
  return has_curve ? panel : Panel{};
}

}  // namespace

std::vector<Plot> hold_plots(const Cells& cells, const Palette& palette) {
  std::vector<Plot> plots;
  const Cells commands = filter(cells, [](const Cell& cell) {
    return is_command(cell) && setting(cell, "heap") != results::kMinHeap;
  });
  for (const Cells& command : group_by(commands, {"workload"})) {
    for (const char* swept : {"heap", "headroom"}) {
      for (const Panel& panel :
           panels_of(in_sweep_of(command, swept), swept, "collector", palette)) {
        add_hold_plot(panel, command.front()->workload, swept, plots);
      }
    }
  }
  add_hold_plot(panel_of_logs(filter(cells, is_log), palette), "imported logs", "heap", plots);
  return plots;
}

}  // namespace tare::reports
