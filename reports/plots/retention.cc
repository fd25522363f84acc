#include <algorithm>
#include <limits>
#include <set>

#include "reports/model/labels/quantity.h"
#include "reports/plots/curves.h"
#include "reports/plots/report_plots.h"
#include "reports/plots/rows.h"
#include "reports/plots/series.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

std::vector<double> budgets_of(const Cells& cells) {
  std::set<double> budgets;
  for (const Cell* cell : cells) budgets.insert(budget_of(*cell));
  return {budgets.begin(), budgets.end()};
}

std::vector<Plot> retained_event_plots(const Cells& cells, const Palette& palette) {
  Plot base{
      .name = "retention",
      .title = "Log retention",
      .subtitle = "The newest events that survive with no gap in any context. More is better."};
  const Axis retained{.label = "events retained", .unit = "count", .log = true};
  // One budget leaves nothing to draw a curve along.
  if (budgets_of(cells).size() == 1) {
    base.title += " in " + format_tick(budget_of(*cells.front()), "bytes");
    base.x = retained;
    return row_plots(cells, {base, metrics::kRetentionEvents}, palette);
  }
  base.title += " against budget";
  base.x = {.label = "memory budget", .unit = "bytes", .log = true};
  base.y = retained;
  std::vector<Plot> plots;
  for (const Panel& panel : panels_of(cells, "budget", "tracer", palette)) {
    Plot plot = plot_for(panel, base);
    for (const Curve& curve : panel.curves) {
      Layer& layer = plot.layers.emplace_back(Layer{.name = curve.name, .style = curve.style});
      for (const Cell* cell : curve.cells) {
        layer.points.push_back(
            point_of(budget_of(*cell), *measured(*cell, metrics::kRetentionEvents)));
        if (layer.points.back().y <= 0) plot.y.log = false;  // Keeping nothing is a result.
      }
    }
    finish_plot(std::move(plot), plots);
  }
  return plots;
}

// For each age, the median over the repetitions.
std::vector<Point> survival_of(const Cell& cell) {
  std::vector<Point> points = series_points(cell, "survival", "age_events", "surviving_ratio");
  std::erase_if(points, [](const Point& point) { return point.x <= 0; });
  return medians_by_x(points);
}

// Leaves out the ages well before any curve falls and well after all have reached zero, which would
// otherwise squeeze the part that differs into a corner.
void trim_flat_ends(Plot& plot) {
  constexpr double kContext = 4;
  double first_loss = std::numeric_limits<double>::infinity();
  double last_survivor = 0;
  for (const Layer& layer : plot.layers) {
    for (const Point& point : layer.points) {
      if (point.y < 1) first_loss = std::min(first_loss, point.x);
      if (point.y > 0) last_survivor = std::max(last_survivor, point.x);
    }
  }
  const double young = std::min(first_loss, last_survivor) / kContext;
  const double old = std::max(first_loss, last_survivor) * kContext;
  for (Layer& layer : plot.layers) {
    std::vector<Point>& points = layer.points;
    while (points.size() > 2 && points[1].x < young) points.erase(points.begin());
    while (points.size() > 2 && points[points.size() - 2].x > old) points.pop_back();
  }
}

void add_survival_plots(const Cells& cells, const Palette& palette, std::vector<Plot>& plots) {
  const std::vector<double> budgets = budgets_of(cells);
  const double budget = budgets[budgets.size() / 2];
  const Plot base{
      .name = "survival",
      .title = "Survival against age in " + format_tick(budget, "bytes"),
      .subtitle = "The history is whole for as long as a curve stays at 100%.",
      .caption = {"A sheer drop means that the oldest events go first; a slope or a step, that "
                  "some contexts lose their past while others keep older events."},
      .x = {.label = "age, in events emitted since", .unit = "count", .log = true},
      .y = {.label = "share still readable", .unit = "share"}};
  const Cells chosen = filter(cells, [&](const Cell& cell) { return budget_of(cell) == budget; });
  for (const Panel& panel : panels_of(chosen, "", "tracer", palette)) {
    Plot plot = plot_for(panel, base);
    for (const Curve& curve : panel.curves) {
      plot.layers.push_back(
          {.name = curve.name, .style = curve.style, .points = survival_of(*curve.cells.front())});
    }
    trim_flat_ends(plot);
    finish_plot(std::move(plot), plots);
  }
}

}  // namespace

double budget_of(const Cell& cell) {
  const auto typed = static_cast<double>(parse_bytes(setting(cell, "budget")).value_or(0));
  return value_of(cell, metrics::kBudgetBytes).value_or(typed);
}

std::vector<Plot> retention_plots(const Cells& cells, const Palette& palette) {
  const Cells recording = filter(with_metric(cells, metrics::kRetentionEvents),
                                 [](const Cell& cell) { return cell.tracer != kBaselineTracer; });
  if (recording.empty()) return {};
  std::vector<Plot> plots = retained_event_plots(recording, palette);
  add_survival_plots(recording, palette, plots);
  return plots;
}

}  // namespace tare::reports
