#include <fmt/core.h>

#include <array>

#include "reports/formats/text.h"
#include "reports/model/labels/sweeps.h"
#include "reports/plots/curves.h"
#include "reports/plots/rows.h"
#include "reports/plots/subjects.h"

namespace tare::reports {
namespace {

// In Paul Tol's light scheme, so that none is taken for a plug-in's colour.
constexpr std::array<RowPart, 5> kCpuParts{{
    {"gc_mutator_ns", "mutator", "DDDDDD"},
    {"gc_background_mark_ns", "background marking", "77AADD"},
    {"gc_assist_ns", "assists", "EE8866"},
    {"gc_sweep_ns", "sweeping", "EEDD88"},
    {"gc_pause_cpu_ns", "in pauses", "44BB99"},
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
    for (const Cell* cell : with_metric(with_metric(curve.cells, metric), "peak_rss_bytes")) {
      layer.points.push_back(
          point_of(*value_of(*cell, "peak_rss_bytes"), *measured(*cell, metric)));
    }
    plot.layers.push_back(std::move(layer));
    note_out_of_memory(plot, curve, swept);
  }
  finish_plot(std::move(plot), plots);
}

}  // namespace

std::vector<Plot> collection_cost_plots(const Cells& cells, const Palette& palette) {
  const RowSpec split{
      .blank = {.name = "cpu-split",
                .title = "Where the CPU time goes",
                .subtitle =
                    "Bars are as each collector reported them; the point is the measured total.",
                .caption = {"Each part is its own median, so the parts need not add up to the "
                            "total. Barriers and allocation count as the mutator's. What a "
                            "collector doesn't report lies in the mutator's part, as Go's sweeping "
                            "does, or else between the bar and the point."},
                .x = {.label = "CPU time, all threads", .unit = "ns"}},
      .metric = "cpu_ns",
      .subject = "collector",
      .parts = kCpuParts};
  // Only cells with a collected heap have a headroom.
  const Cells collected =
      where(cells, [](const Cell& cell) { return !setting(cell, "headroom").empty(); });
  const Cells timed = collector_cells(collected, "cpu_ns", at_one_size);
  std::vector<Plot> plots;
  if (!with_metric(timed, "gc_mutator_ns").empty()) plots = row_plots(timed, split, palette);

  for (const Cells& group : collector_experiments(collected, "peak_rss_bytes")) {
    for (const char* swept : {"headroom", "heap"}) {
      for (const Panel& panel : panels_of(along(group, swept), swept, "collector", palette)) {
        add_trade_off(panel, swept, "wall_ns", "wall", plots);
        add_trade_off(panel, swept, "cpu_ns", "CPU", plots);
      }
    }
  }
  return plots;
}

}  // namespace tare::reports
