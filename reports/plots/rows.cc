#include "reports/plots/rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/text.h"
#include "reports/model/labels/comparisons.h"
#include "reports/model/labels/quantity.h"

namespace tare::reports {
namespace {

constexpr std::size_t kMostRows = 30;
constexpr double kWidestLinearRange = 8;

// Each part is one layer of the plot, with a piece in every row that has it.
void add_bar(Plot& plot, const Cell& cell, double y, std::span<const RowPart> parts) {
  double start = 0;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Metric* part = measured(cell, parts[index].metric);
    if (part == nullptr) continue;
    plot.layers[index].points.push_back(
        {*part->value, y, start, start + *part->value, part->source});
    start += *part->value;
  }
}

void add_row(Plot& plot, const Cell& cell, const Comparison& comparison, const RowSpec& spec,
             const Palette& palette) {
  const Metric& metric = *measured(cell, spec.metric);
  const auto y = static_cast<double>(plot.rows.size());
  const bool of_tracers = spec.subject == "tracer";
  const std::string row_label = comparison.cell_label(cell);
  const std::string name = join_nonempty({comparison.heading, row_label}, ", ");
  const Style style = palette.style(cell, {spec.subject}, spec.subject);
  std::string figure = format_quantity(*metric.value, plot.x.unit);
  if (const auto lost = lost_share(cell); lost && of_tracers) {
    figure += fmt::format(", up to {} lost", format_quantity(*lost, "share"));
  }
  if (metric.source == Source::kSimulated) figure += ", simulated";
  const auto add_mark = [&](Mark mark, const std::string& called, Style look, const Point& point) {
    plot.layers.push_back({mark, called, /*in_legend=*/false, look, {point}});
  };
  add_mark(Mark::kRow, name, style, {*metric.value, y, metric.low, metric.high, metric.source});
  if (const Metric* beside = measured(cell, spec.beside); beside != nullptr && *beside->value > 0) {
    figure +=
        fmt::format("; {} {}{}", spec.beside_name, format_quantity(*beside->value, plot.x.unit),
                    beside->source == Source::kReported ? " reported" : "");
    add_mark(Mark::kRow, join_nonempty({name, spec.beside_name}, ": "), variant_of(style, 1),
             {.x = *beside->value, .y = y, .source = beside->source});
  }
  if (const Metric* floor = measured(cell, spec.floor); floor != nullptr && *floor->value > 0) {
    add_mark(spec.floor_mark, name, {}, {*floor->value, y, floor->low, floor->high, floor->source});
  }
  add_bar(plot, cell, y, spec.parts);
  plot.rows.push_back({.label = row_label, .figure = figure, .style = style});
}

}  // namespace

Axis row_axis(const Cells& cells, const RowSpec& spec) {
  std::vector<double> values;
  if (spec.base.x.unit == "times") values.push_back(1);
  for (const Cell* cell : cells) {
    const Metric& metric = *measured(*cell, spec.metric);
    const double value = *metric.value;
    values.insert(values.end(), {value, metric.low.value_or(value), metric.high.value_or(value)});
    for (const std::string& other : {spec.floor, spec.beside}) {
      if (const auto marked = value_of(*cell, other); marked > 0.0) values.push_back(*marked);
    }
    double stacked = 0;
    for (const RowPart& part : spec.parts) stacked += value_of(*cell, part.metric).value_or(0);
    if (!spec.parts.empty()) values.insert(values.end(), {0, stacked});
  }
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  Axis axis = spec.base.x;
  axis.log = *least > 0 && *most > kWidestLinearRange * *least;
  return fitted(axis, values);
}

void number_titles(std::vector<Plot>& plots) {
  for (std::size_t i = 0; plots.size() > 1 && i < plots.size(); ++i) {
    plots[i].title += fmt::format(" ({} of {})", i + 1, plots.size());
  }
}

std::vector<Plot> row_plots(const Cells& cells, const RowSpec& spec, const Palette& palette) {
  if (cells.empty()) return {};
  Plot base = spec.base;
  base.x = row_axis(cells, spec);
  for (const RowPart& part : spec.parts) {
    base.layers.push_back({.mark = Mark::kBar,
                           .name = std::string(part.metric.column.title),
                           .style = {part.colour}});
  }
  return stack_rows(base, cells, spec.subject,
                    [&](Plot& plot, const Cell& cell, const Comparison& comparison) {
                      add_row(plot, cell, comparison, spec, palette);
                    });
}

std::vector<Plot> stack_rows(const Plot& base, const Cells& cells, std::string_view subject,
                             FunctionRef<void(Plot&, const Cell&, const Comparison&)> add_row) {
  std::vector<Plot> plots;
  for (const Comparison& comparison : comparisons(cells, subject)) {
    const Cells& group = comparison.cells;
    if (plots.empty() || plots.back().rows.size() + 1 + group.size() > kMostRows) {
      plots.push_back(base);
    }
    plots.back().rows.push_back({.label = comparison.heading, .heading = true});
    for (const Cell* cell : group) add_row(plots.back(), *cell, comparison);
  }
  for (Plot& plot : plots) {
    std::erase_if(plot.layers, [](const Layer& layer) { return layer.points.empty(); });
  }
  number_titles(plots);
  return plots;
}

}  // namespace tare::reports
