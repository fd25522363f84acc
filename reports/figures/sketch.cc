#include "reports/figures/sketch.h"

#include <cmath>

#include "reports/figures/samples.h"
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

Layer curve_for(const Cell& cell, const std::string& subject, const Saved& saved,
                std::size_t variant, const std::string& detail) {
  Cell bare{.tracer = cell.tracer, .collector = cell.collector, .probes = kNoProbes};
  return {.name = join_nonempty({score_label(cell, {subject}), detail}, ", "),
          .style = saved.palette.style(bare, {subject}, subject, variant)};
}

Layer through(Layer curve, const Cells& cells, std::string_view parameter,
              std::string_view metric) {
  for (const Cell* cell : with_metric(cells, metric)) {
    curve.points.push_back(point_of(amount(*cell, parameter), *measured(*cell, metric)));
  }
  return curve;
}

Plot* add_plot(Plot plot, Study& study) {
  const std::size_t before = study.plots.size();
  finish_plot(std::move(plot), study.plots);
  return study.plots.size() > before ? &study.plots.back() : nullptr;
}

void add_level(Plot& plot, double y, std::string name) {
  if (y > plot.y.high) {
    const double low = plot.y.low;
    plot.y = fitted(plot.y, {low, y});
  }
  add_reference(plot, std::move(name), {.x = plot.x.low, .y = y}, {.x = plot.x.high, .y = y});
}

void add_upright(Plot& plot, double x, std::string name) {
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
