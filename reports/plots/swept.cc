#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/text.h"
#include "reports/model/labels/columns.h"
#include "reports/model/labels/sweeps.h"
#include "reports/model/pairing.h"
#include "reports/plots/curves.h"
#include "reports/plots/report_plots.h"
#include "reports/plots/rows.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

constexpr std::size_t kMostSweptMetrics = 5;
constexpr double kLogarithmicFrom = 8;  // The greatest value over the least.

std::optional<double> amount_of(const Cell& cell, const std::string& parameter) {
  const std::string text = setting(cell, parameter);
  if (const auto number = parse_number(text)) return number;
  const auto whole = text.ends_with('B') ? parse_bytes(text) : parse_count(text);
  return whole ? std::optional(static_cast<double>(*whole)) : std::nullopt;
}

bool has_its_own_plot(const Cells& cells, const std::string& parameter) {
  const auto any_has = [&](std::string_view metric) { return !with_metric(cells, metric).empty(); };
  return (parameter == "budget" && any_has(metrics::kRetentionEvents)) ||
         (parameter == "working_set" && cells.front()->has(Trait::kSweepsWorkingSet)) ||
         ((parameter == "heap" || parameter == "headroom") && any_has(metrics::kPeakRssBytes));
}

// What the cells are compared on, how they delay the program, and the subject's own metrics.
Strings main_metrics(const Cells& cells) {
  Strings names;
  for (const Cell* cell : cells) {
    const std::string_view compared = results::compared_metric(*cell);
    const bool is_timed = compared == metrics::kWallNs.key;
    if (is_timed && cell->has(Trait::kTakesTurns)) continue;
    if (is_timed && measured(*cell, metrics::kOverheadRatio) != nullptr) {
      add_once(names, std::string(metrics::kOverheadRatio));
    }
    add_once(names, std::string(compared));
    if (value_of(*cell, metrics::kPauseCount) > 0.0)
      add_once(names, std::string(metrics::kStallP99Ns));
    for (const Metric& metric : cell->metrics) {
      const MetricInfo* row = metrics::find(metric.name);
      const bool is_own = row == nullptr || row == &metrics::kRates || row == &metrics::kMaxima;
      if (is_own && column_of(metric).topic != Topic::kCounters) add_once(names, metric.name);
    }
  }
  std::erase_if(names, [&](const std::string& name) { return with_metric(cells, name).empty(); });
  names.resize(std::min(names.size(), kMostSweptMetrics));
  return names;
}

void add_sweep(const Cells& cells, const std::string& parameter, const std::string& metric,
               const Palette& palette, std::vector<Plot>& plots) {
  const Column column = column_of(*measured(*cells.front(), metric));
  const std::string& workload = cells.front()->workload;
  const std::string subject =
      contains(varying(cells), "collector") || is_command(*cells.front()) ? "collector" : "tracer";
  Plot base{
      .name = fmt::format("sweep {} {} {}", workload, parameter, metric),
      .title = fmt::format("{} against {}: {}", capitalised(title_of(column)), parameter, workload),
      .subtitle = "Each point has its interval.",
      .y = {.label = title_of(column), .unit = column.unit}};
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Cell* cell : cells) {
    if (const auto x = amount_of(*cell, parameter)) xs.push_back(*x);
    ys.push_back(*value_of(*cell, metric));
  }
  // Words have no order to draw a curve along. These metrics are already drawn in rows.
  if (xs.size() < cells.size()) {
    if (metric == metrics::kOverheadRatio.key || metric == metrics::kNsPerEvent.key) return;
    base.x = base.y;
    return append_all(
        plots, row_plots(cells, {.base = base, .metric = metric, .subject = subject}, palette));
  }
  const auto is_wide = [](const std::vector<double>& values) {
    const auto [least, greatest] = std::ranges::minmax(values);
    return least > 0 && greatest >= kLogarithmicFrom * least;
  };
  const bool is_size = setting(*cells.front(), parameter).ends_with('B');
  base.x = {.label = parameter, .unit = is_size ? "bytes" : "count", .log = is_wide(xs)};
  base.y.log = is_wide(ys);
  for (const Panel& panel : panels_of(cells, parameter, subject, palette)) {
    Plot plot = plot_for(panel, base);
    for (const Curve& curve : panel.curves) {
      Layer& layer = plot.layers.emplace_back(Layer{.name = curve.name, .style = curve.style});
      for (const Cell* cell : curve.cells) {
        layer.points.push_back(point_of(*amount_of(*cell, parameter), *measured(*cell, metric)));
      }
    }
    finish_plot(std::move(plot), plots);
  }
}

}  // namespace

std::vector<Plot> sweep_plots(const Cells& cells, const Palette& palette) {
  std::vector<Plot> plots;
  const Cells own =
      filter(cells, [](const Cell& cell) { return !is_log(cell) && !is_benchmark(cell); });
  for (const Cells& experiment : experiments(own)) {
    for (const std::string& parameter :
         without(varying(experiment), {"tracer", "collector", "probes", "input"})) {
      const Cells swept = filter(in_sweep_of(experiment, parameter), [&](const Cell& cell) {
        return !setting(cell, parameter).empty();
      });
      if (swept.empty() || has_its_own_plot(swept, parameter)) continue;
      for (const std::string& metric : main_metrics(swept)) {
        add_sweep(with_metric(swept, metric), parameter, metric, palette, plots);
      }
    }
  }
  return plots;
}

}  // namespace tare::reports
