#include "reports/plots/curves.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/formats/text.h"

namespace tare::reports {
namespace {

constexpr std::size_t kMostMixedCurves = 6;

Panel panel_of(const Cells& cells, const std::string& swept, const std::string& subject,
               const Palette& palette) {
  const Dimensions dimensions = without(varying(cells), {swept});
  Dimensions label_dimensions{subject};
  for (const std::string& dimension : dimensions) add_once(label_dimensions, dimension);
  Panel panel{.settings = shared_settings(cells)};
  for (const Cells& group : group_by(cells, dimensions)) {
    const Cell& cell = *group.front();
    const std::string_view colour = palette.style(cell, dimensions, subject).colour;
    const auto variant = static_cast<std::size_t>(
        std::count_if(panel.curves.begin(), panel.curves.end(),
                      [&](const Curve& curve) { return curve.style.colour == colour; }));
    panel.curves.push_back({score_label(cell, label_dimensions),
                            palette.style(cell, dimensions, subject, variant), group});
  }
  return panel;
}

void drop_unplottable(Plot& plot) {
  const auto fits = [](const Axis& axis, double value) {
    return std::isfinite(value) && (!axis.log || value > 0);
  };
  std::vector<std::string> dropped;
  for (Layer& layer : plot.layers) {
    const std::size_t count = std::erase_if(layer.points, [&](const Point& point) {
      return !fits(plot.x, point.x) || (layer.mark != Mark::kOutOfMemory && !fits(plot.y, point.y));
    });
    if (count > 0) dropped.push_back(fmt::format("{} of {}", count_of(count, "point"), layer.name));
  }
  std::erase_if(plot.layers, [](const Layer& layer) { return layer.points.empty(); });
  if (!dropped.empty()) {
    plot.caption.push_back(fmt::format("Not drawn, since a logarithmic axis has no zero: {}.",
                                       join_nonempty(dropped, "; ")));
  }
}

}  // namespace

std::vector<Panel> panels_of(const Cells& cells, const std::string& swept,
                             const std::string& subject, const Palette& palette) {
  if (cells.empty()) return {};
  const Dimensions dimensions = without(varying(cells), {swept});
  Dimensions split =
      without(without(dimensions, own_parameters(cells)), {"tracer", "collector", "probes"});
  if (group_by(cells, dimensions).size() <= kMostMixedCurves ||
      group_by(cells, without(dimensions, split)).size() == 1) {
    split.clear();
  }
  std::vector<Panel> panels;
  for (const Cells& group : group_by(cells, split)) {
    panels.push_back(panel_of(group, swept, subject, palette));
    panels.back().name = label(*group.front(), split);
  }
  return panels;
}

Plot plot_for(const Panel& panel, Plot base) {
  base.name = join_nonempty({base.name, panel.name}, " ");
  base.title = join_nonempty({base.title, panel.name}, ", ");
  base.caption.push_back(panel.settings.empty() ? "" : "Settings: " + panel.settings + ".");
  return base;
}

Point point_of(double x, const Metric& metric, double divisor) {
  Point point{.x = x, .y = *metric.value / divisor, .source = metric.source};
  if (metric.low && metric.high) {
    point.low = *metric.low / divisor;
    point.high = *metric.high / divisor;
  }
  return point;
}

Style next_style(const Plot& plot, Style own) {
  const auto is_alike = [&](const Layer& layer) {
    return layer.mark == Mark::kCurve && layer.style.colour == own.colour;
  };
  const auto first = std::find_if(plot.layers.begin(), plot.layers.end(), is_alike);
  if (first == plot.layers.end()) return own;
  return variant_of(first->style,
                    static_cast<std::size_t>(std::count_if(first, plot.layers.end(), is_alike)));
}

void note_out_of_memory(Plot& plot, const Curve& curve, const std::string& swept) {
  for (const Cell* cell : curve.cells) {
    if (cell->status != results::Status::kOutOfMemory) continue;
    plot.caption.push_back(
        fmt::format("{} ran out of memory at {}.", curve.name, label(*cell, {swept})));
  }
}

void finish_plot(Plot plot, std::vector<Plot>& plots) {
  drop_unplottable(plot);
  if (plot.layers.empty()) return;
  std::vector<double> xs;
  std::vector<double> ys;
  if (plot.y.unit == "times" || plot.y.unit == "share") ys.push_back(1);
  std::vector<std::string> sources;
  double top_margin = 1;  // A factor that leaves room for the out-of-memory crosses.
  for (Layer& layer : plot.layers) {
    std::sort(layer.points.begin(), layer.points.end(), [](const Point& a, const Point& b) {
      return std::pair(a.x, a.y) < std::pair(b.x, b.y);
    });
    if (layer.mark == Mark::kOutOfMemory) top_margin = 3;
    for (const Point& point : layer.points) {
      xs.push_back(point.x);
      if (layer.mark == Mark::kOutOfMemory) continue;
      ys.insert(ys.end(), {point.y, point.low.value_or(point.y), point.high.value_or(point.y)});
      add_once(sources, point.source.text());
    }
  }
  if (!ys.empty()) ys.push_back(top_margin * *std::max_element(ys.begin(), ys.end()));
  if (contains(sources, to_string(Source::kSimulated))) {
    plot.y.label += sources.size() == 1 ? " (simulated)" : " (some simulated)";
  }
  plot.x = fitted(plot.x, xs);
  plot.y = fitted(plot.y, ys);
  plots.push_back(std::move(plot));
}

}  // namespace tare::reports
