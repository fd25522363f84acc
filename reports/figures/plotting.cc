#include "reports/figures/plotting.h"

#include <cmath>

#include "reports/figures/cell_values.h"
#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "reports/plots/curves.h"
#include "tare/traits.h"

namespace tare::reports::figures {
namespace {

void add_reference(Plot& plot, std::string name, const Point& from, const Point& to) {
  plot.layers.push_back(
      {.mark = Mark::kReference, .name = std::move(name), .style = kGrey, .points = {from, to}});
}

}  // namespace

Layer curve_for(const Cell& cell, const std::string& subject, const Measurements& saved,
                std::size_t variant, const std::string& detail) {
  Cell bare{.tracer = cell.tracer, .collector = cell.collector, .probes = kNoProbes};
  return {.name = join_nonempty({score_label(cell, {subject}), detail}, ", "),
          .style = saved.palette.style(bare, {subject}, subject, variant)};
}

Layer with_points(Layer curve, const Cells& cells, std::string_view parameter,
                  std::string_view metric) {
  for (const Cell* cell : with_metric(cells, metric)) {
    curve.points.push_back(point_of(amount(*cell, parameter), *measured(*cell, metric)));
  }
  return curve;
}

Plot* add_plot(Plot plot, Assessment& assessment) {
  const std::size_t before = assessment.plots.size();
  finish_plot(std::move(plot), assessment.plots);
  return assessment.plots.size() > before ? &assessment.plots.back() : nullptr;
}

void add_horizontal_line(Plot& plot, double y, std::string name) {
  if (y > plot.y.high) plot.y = fitted(plot.y, {plot.y.low, y});
  add_reference(plot, std::move(name), {.x = plot.x.low, .y = y}, {.x = plot.x.high, .y = y});
}

void add_vertical_line(Plot& plot, double x, std::string name) {
  if (x < plot.x.low || x > plot.x.high) return;
  const bool of_rows = !plot.rows.empty();
  add_reference(plot, std::move(name), {.x = x, .y = of_rows ? -0.5 : plot.y.low},
                {.x = x, .y = of_rows ? static_cast<double>(plot.rows.size()) - 0.5 : plot.y.high});
}

void set_ticks(Axis& axis, const std::vector<double>& places, std::string_view unit) {
  axis.ticks.clear();
  for (const double place : places) axis.ticks.push_back({place, format_tick(place, unit)});
}

void set_binary_ticks(Axis& axis) {
  constexpr double kMostSteps = 6;
  if (axis.high < kMostSteps) return;
  const double step = std::exp2(std::ceil(std::log2(axis.high / kMostSteps)));
  std::vector<double> places;
  for (int index = 0; index * step <= axis.high; ++index) places.push_back(index * step);
  set_ticks(axis, places, "bytes");
}

}  // namespace tare::reports::figures
