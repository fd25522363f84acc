#include "reports/plots/rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/labels/quantity.h"
#include "reports/labels/text.h"

namespace tare::reports {
namespace {

constexpr std::size_t kMostRows = 30;
constexpr double kWidestLinearRange = 8;

Axis row_axis(const Cells& cells, const RowSpec& spec) {
  std::vector<double> values;
  if (spec.blank.x.unit == "times") values.push_back(1);
  for (const Cell* cell : cells) {
    const Metric& metric = *measured(*cell, spec.metric);
    const double value = *metric.value;
    values.insert(values.end(), {value, metric.low.value_or(value), metric.high.value_or(value)});
    if (const auto floor = value_of(*cell, spec.floor); floor > 0.0) values.push_back(*floor);
  }
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  Axis axis = spec.blank.x;
  axis.log = *least > 0 && *most > kWidestLinearRange * *least;
  return fitted(axis, values);
}

void add_row(Plot& plot, const Cell& cell, const std::string& heading, const RowSpec& spec,
             const Palette& palette) {
  const Metric& metric = *measured(cell, spec.metric);
  const auto y = static_cast<double>(plot.rows.size());
  const std::string name = join({heading, contestant(cell)}, ", ");
  std::string figure = format_quantity(*metric.value, plot.x.unit);
  if (const auto lost = lost_share(cell)) {
    figure += fmt::format(", up to {} lost", format_quantity(*lost, "share"));
  }
  if (metric.source == "simulated") figure += ", simulated";
  plot.rows.push_back({.label = contestant(cell), .figure = figure});
  plot.layers.push_back({.mark = Mark::kRow,
                         .name = name,
                         .in_legend = false,
                         .style = palette.style(cell, {"tracer"}, "tracer"),
                         .points = {{*metric.value, y, metric.low, metric.high, metric.source}}});
  if (const Metric* floor = measured(cell, spec.floor); floor != nullptr && *floor->value > 0) {
    plot.layers.push_back({.mark = Mark::kClock,
                           .name = name,
                           .in_legend = false,
                           .points = {{*floor->value, y, floor->low, floor->high, floor->source}}});
  }
}

}  // namespace

std::string contestant(const Cell& cell) {
  const bool probes_alone = cell.tracer == "null" && cell.probes != "off";
  return probes_alone ? label(cell, {"probes"}) : label(cell, {"tracer", "probes"});
}

std::vector<results::Named<Cells>> contests(const Cells& cells) {
  std::vector<results::Named<Cells>> all;
  for (const Cells& workload : group_by(cells, {"workload"})) {
    const Dimensions others = without(varying(workload), {"tracer", "probes"});
    for (const Cells& group : group_by(workload, others)) {
      const std::string& name = group.front()->workload;
      const std::string own = label(*group.front(), others);
      all.push_back({own.empty() ? name : fmt::format("{} ({})", name, own), group});
    }
  }
  return all;
}

std::vector<Plot> row_plots(const Cells& cells, const RowSpec& spec, const Palette& palette) {
  if (cells.empty()) return {};
  Plot blank = spec.blank;
  blank.x = row_axis(cells, spec);
  std::vector<Plot> plots;
  for (const auto& [heading, group] : contests(cells)) {
    if (plots.empty() || plots.back().rows.size() + 1 + group.size() > kMostRows) {
      plots.push_back(blank);
    }
    plots.back().rows.push_back({.label = heading, .heading = true});
    for (const Cell* cell : group) add_row(plots.back(), *cell, heading, spec, palette);
  }
  for (std::size_t i = 0; plots.size() > 1 && i < plots.size(); ++i) {
    plots[i].title += fmt::format(" ({} of {})", i + 1, plots.size());
  }
  return plots;
}

}  // namespace tare::reports
