#include "reports/history/trends.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "reports/formats/text.h"
#include "reports/history/descriptions.h"
#include "reports/model/labels/comparisons.h"
#include "reports/plots/curves.h"
#include "tare/traits.h"

namespace tare::history {
namespace {

using reports::Layer;
using reports::Mark;
using reports::Plot;

constexpr std::size_t kMostMachineLines = 12;

double place_of(std::size_t run) { return static_cast<double>(run + 1); }

reports::Axis run_axis(const Runs& runs) {
  constexpr std::size_t kMostTicks = 6;
  constexpr std::size_t kCommitLetters = 7;
  const auto count = static_cast<double>(runs.size());
  const double margin = std::max(0.5, count / 50);
  reports::Axis axis{"run", "run", /*log=*/false, 1 - margin, count + margin};
  const std::size_t step = (runs.size() + kMostTicks - 1) / kMostTicks;
  for (std::size_t i = step / 2; i < runs.size(); i += step) {
    const Run& run = runs[i];
    const bool is_hash = run.name.find_first_not_of("0123456789abcdef") >= kCommitLetters;
    axis.ticks.push_back({place_of(i), fmt::format("{}: {}", i + 1,
                                                   is_hash ? run.name.substr(0, kCommitLetters)
                                                           : reports::elide(run.name, 9))});
  }
  return axis;
}

// Unlike the report's axes it needn't start at 0, or a step of a few percent would not show.
reports::Axis value_axis(const TimeSeries& series, const std::vector<double>& values) {
  constexpr double kWidestLinear = 8;
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  return reports::fitted({.label = describe_metric(series),
                          .unit = series.column.unit,
                          .log = *least > 0 && *most > kWidestLinear * *least,
                          .from_zero = false},
                         values);
}

void add_series(Plot& plot, const History& history, const Trend::Curve& curve) {
  const TimeSeries& series = history.time_series[curve.series];
  Layer line{.name = curve.name, .style = curve.style};
  for (const Reading& reading : series.readings) {
    line.points.push_back(reports::point_of(place_of(reading.run), *reading.metric));
    if (!reading.cell->nonconforming.empty()) line.points.back().note = "non-conforming";
  }
  plot.layers.push_back(std::move(line));
  for (const Level& level : series.levels) {
    plot.layers.push_back(
        {Mark::kFit,
         curve.name,
         /*in_legend=*/false,
         {"000000"},
         {{place_of(level.first) - 0.4, level.value}, {place_of(level.end) - 0.6, level.value}}});
  }
  Layer rings{Mark::kRing, curve.name, /*in_legend=*/false, {"000000"}};
  for (const Change& change : history.changes) {
    if (change.series != curve.series) continue;
    rings.points.push_back({.x = place_of(change.after.run),
                            .y = change.to,
                            .source = change.after.metric->source,
                            .note = reports::join_nonempty(
                                {"a new level", describe_size(change), change.verdict()}, ", ")});
  }
  if (!rings.points.empty()) plot.layers.push_back(std::move(rings));
}

void add_machine_lines(Plot& plot, const Runs& runs) {
  std::vector<Layer> lines;
  for (std::size_t i = 1; i < runs.size(); ++i) {
    if (runs[i].machine == runs[i - 1].machine) continue;
    const double x = place_of(i) - 0.5;
    lines.push_back({Mark::kReference,
                     "machine changed",
                     lines.empty(),
                     {"555555"},
                     {{x, plot.y.low}, {x, plot.y.high}}});
  }
  if (lines.size() > kMostMachineLines) {
    plot.caption.emplace_back("The runs alternate between machines, which the list of runs names.");
  } else {
    plot.layers.insert(plot.layers.end(), lines.begin(), lines.end());
  }
}

}  // namespace

std::vector<Trend> trends_of(const History& history) {
  reports::Cells cells;
  std::map<const results::Cell*, std::vector<std::size_t>> series_of;
  cells.reserve(history.cells.size());
  for (const CellHistory& cell_history : history.cells) cells.push_back(&cell_history.identity);
  for (std::size_t i = 0; i < history.time_series.size(); ++i)
    series_of[cells[history.time_series[i].cell]].push_back(i);
  const reports::Palette palette(cells);
  std::vector<Trend> trends;
  for (reports::Comparison& comparison : reports::comparisons(cells, "collector")) {
    std::map<std::tuple<std::size_t, std::string, std::size_t>, Trend> by_metric;
    const reports::Dimensions varying = reports::varying(comparison.cells);
    if (contains(varying, "tracer") && !contains(varying, "collector"))
      std::erase(comparison.label_dimensions, "collector");
    Strings colours;
    for (const results::Cell* cell : comparison.cells) {
      const bool is_benchmark = reports::is_benchmark(*cell);
      const char* subject = cell->probes != kNoProbes ? "tracer" : "collector";
      reports::Style style =
          is_benchmark ? reports::kBenchmarkStyle : palette.style(*cell, varying, subject);
      style = reports::variant_of(style, static_cast<std::size_t>(std::count(
                                             colours.begin(), colours.end(), style.colour)));
      colours.emplace_back(style.colour);
      for (const std::size_t index : series_of[cell]) {
        const TimeSeries& series = history.time_series[index];
        // A curve with a change is plotted alone: on a shared axis, a small step would not show.
        const bool has_change = !series.levels.empty();
        Trend& trend =
            by_metric[{reports::column_rank(series.column),
                       describe_metric(series) + series.column.unit, has_change ? index + 1 : 0}];
        trend.comparison = comparison.heading;
        trend.curves.push_back(
            {index, is_benchmark ? cell->workload : comparison.cell_label(*cell), style});
        trend.has_change = has_change;
      }
    }
    for (auto& [metric, trend] : by_metric) trends.push_back(std::move(trend));
  }
  return trends;
}

Plot plot_of(const History& history, const Trend& trend) {
  const TimeSeries& first = history.time_series[trend.curves.front().series];
  const Better better = first.readings.front().metric->better;
  Plot plot{.name = fmt::format("history {} {}", first.column.metric, trend.comparison),
            .title = fmt::format("{}: {}", trend.comparison, describe_metric(first)),
            .subtitle = reports::join_nonempty(
                {better != Better::kNeither
                     ? reports::capitalised(std::string(to_string(better))) + " is better."
                     : "",
                 trend.has_change ? "Black lines are levels, and a ring marks each change." : ""},
                " "),
            .x = run_axis(history.runs)};
  for (const Trend::Curve& curve : trend.curves) add_series(plot, history, curve);
  std::vector<double> values;
  for (const Layer& layer : plot.layers) {
    for (const reports::Point& point : layer.points) values.push_back(point.y);
  }
  plot.y = value_axis(first, values);
  add_machine_lines(plot, history.runs);
  return plot;
}

}  // namespace tare::history
