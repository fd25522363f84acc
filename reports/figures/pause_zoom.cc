#include <fmt/core.h>

#include <algorithm>

#include "reports/figures/cell_values.h"
#include "reports/figures/fit.h"
#include "reports/figures/pause_series.h"
#include "reports/figures/plotting.h"
#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::reports::figures {
namespace {

constexpr double kTalksLimitNs = 2e6;
constexpr std::size_t kLeastPauses = 100;  // For each barrier, to tell 99% from 100%.

std::optional<Line> fit_pauses(const Cells& cells) { return fit_line(longer_pauses(cells)); }

stats::Estimate per_gibibyte(stats::Estimate slope) {
  constexpr auto kScale = static_cast<double>(kGiB);
  slope.value *= kScale;
  if (slope.low && slope.high) slope = {slope.value, *slope.low * kScale, *slope.high * kScale};
  return slope;
}

bool stops_the_world(const PauseSeries& series) {
  return series.collector == "stw" || series.mode == kStoppedGoMode;
}

struct Zoom {
  double top_ns = 0;
  double factor = 1;
};

// A thousandth of the unzoomed figure's scale, unless concurrent's usual pauses would be off it.
Zoom zoom_for(const std::vector<PauseSeries>& all) {
  double longest_ns = 0;
  double usual_ns = 1;
  for (const PauseSeries& series : all) {
    for (const Point& pause : series.scatter.points) longest_ns = std::max(longest_ns, pause.y);
    if (series.collector != "concurrent") continue;
    for (const Point& median : longer_pauses(series.cells)) usual_ns = std::max(usual_ns, median.y);
  }
  const double top_ns = std::max(longest_ns / 1000, usual_ns);
  return {top_ns, longest_ns / top_ns};
}

// The median at each heap size, so that a reader sees how well the line fits.
Layer median_layer(const PauseSeries& series) {
  Layer layer{.name = series.curve.name, .style = series.curve.style};
  for (const Cell* cell : series.cells) {
    const std::vector<Point> repetitions = longer_pauses({cell});
    if (repetitions.empty()) continue;
    std::vector<double> medians;
    medians.reserve(repetitions.size());
    for (const Point& repetition : repetitions) medians.push_back(repetition.y);
    layer.points.push_back({.x = *value_of(*cell, metrics::kLiveBytes),
                            .y = stats::median(medians),
                            .source = pause_tail(*cell)->source});
  }
  return layer;
}

Layer fitted_layer(const PauseSeries& series, const Line& line) {
  Layer layer{.mark = Mark::kFit, .style = series.curve.style, .series = series.curve.name};
  layer.style.dash = 3;
  const double slope_ns = per_gibibyte(line.slope).value;
  layer.name =
      fmt::format("fit: {}{} per GiB", slope_ns < 0 ? "" : "+", format_quantity(slope_ns, "ns"));
  for (const Point& size : series.curve.points) {
    layer.points.push_back({.x = size.x, .y = line.at(size.x), .source = size.source});
  }
  return layer;
}

void draw_zoom(const std::vector<PauseSeries>& shown, const Zoom& zoom, Assessment& assessment) {
  const double top_ns = zoom.top_ns;
  Plot zoomed = pause_plot(
      fmt::format("GC pause against heap size, at {:.0f}× the scale", zoom.factor), "", false);
  Plot whole = pause_plot("Every concurrent pause against heap size", "", true);
  std::size_t pauses = 0;
  std::size_t above_top = 0;
  const auto is_above = [&](const Point& point) { return point.y > top_ns; };
  for (const PauseSeries& series : shown) {
    pauses += series.scatter.points.size();
    whole.layers.push_back(series.scatter);
    whole.layers.back().in_legend = true;
    zoomed.layers.push_back(series.scatter);
    above_top += std::erase_if(zoomed.layers.back().points, is_above);
    zoomed.layers.push_back(median_layer(series));
    std::erase_if(zoomed.layers.back().points, is_above);
  }
  for (const PauseSeries& series : shown) {  // Last, so that the legend has each beside its curve.
    if (const std::optional<Line> line = fit_pauses(series.cells)) {
      zoomed.layers.push_back(fitted_layer(series, *line));
      std::erase_if(zoomed.layers.back().points, is_above);
    }
  }
  whole.subtitle = count_of(pauses, "pause") + ", each a dot.";
  zoomed.subtitle =
      fmt::format("{}, of which {} off the top. Lines follow each cycle's longer pause.",
                  count_of(pauses, "pause"), above_top);
  zoomed.caption.emplace_back(
      "barrier=insertion is Go 1.5's design, which scans stacks again in the second pause. A fit "
      "is Theil and Sen's, through each repetition's median pause of the longest kind.");
  if (Plot* plot = add_plot(std::move(zoomed), assessment)) {
    set_binary_ticks(plot->x);
    plot->y = fitted(plot->y, {top_ns});
    if (top_ns >= kTalksLimitNs) add_horizontal_line(*plot, kTalksLimitNs, "2 ms");
  }
  if (Plot* plot = add_plot(std::move(whole), assessment))
    add_horizontal_line(*plot, kTalksLimitNs, "2 ms");
}

void count_short_pauses(const PauseSeries& series, bool judged, Evidence& evidence) {
  const std::vector<Point>& pauses = series.scatter.points;
  const auto short_ones = static_cast<std::size_t>(std::count_if(
      pauses.begin(), pauses.end(), [](const Point& pause) { return pause.y < kTalksLimitNs; }));
  std::string text = fmt::format("{}: {} of {} are under 2 ms.", series.curve.name, short_ones,
                                 count_of(pauses.size(), "pause"));
  if (!judged) return evidence.note(std::move(text));
  if (evidence.needs(pauses.size() >= kLeastPauses,
                     fmt::format("{} has {}, and the rule needs {}.", series.curve.name,
                                 count_of(pauses.size(), "pause"), kLeastPauses),
                     kLargerPreset)) {
    evidence.check(100 * short_ones >= 99 * pauses.size(), std::move(text));
    // The small heaps give nearly all the pauses, and must not hide the large ones'.
    double worst_ns = 0;
    for (const Point& size : median_layer(series).points) worst_ns = std::max(worst_ns, size.y);
    evidence.check(worst_ns < kTalksLimitNs,
                   fmt::format("At its worst size, the median of a cycle's longer pause is {}.",
                               format_quantity(worst_ns, "ns")));
  }
}

void judge_slope(const PauseSeries& insertion, const PauseSeries& hybrid, Evidence& evidence) {
  if (!shows_a_trend(amounts(insertion.cells, "live"), evidence)) return;
  const std::optional<Line> line = fit_pauses(insertion.cells);
  evidence.needs(line.has_value(), "No line fits Go 1.5's design.", kMeasureAgain);
  if (!line) return;
  const stats::Estimate slope = per_gibibyte(line->slope);
  evidence.add(above(slope, 0), fmt::format("With Go 1.5's design, the longer pause of a cycle "
                                            "changes by {} for each GiB of live heap.",
                                            with_interval(slope, "ns")));
  // Stacks that fall out of the cache make a step, which a line takes for a slope.
  const std::vector<double> sizes = amounts(insertion.cells, "live");
  const double middle = sizes[sizes.size() / 2];
  const auto is_large = [&](const Cell& cell) { return amount(cell, "live") >= middle; };
  if (const std::optional<Line> upper = fit_pauses(filter(insertion.cells, is_large))) {
    evidence.note(fmt::format("From {} up alone, it changes by {}.", size_text(middle),
                              with_interval(per_gibibyte(upper->slope), "ns")));
  }
  if (const std::optional<Line> other = fit_pauses(hybrid.cells)) {
    evidence.note(fmt::format("With the hybrid barrier it changes by {}.",
                              with_interval(per_gibibyte(other->slope), "ns")));
  }
}

void assess_zoom(const Cells& cells, const Measurements& saved, Assessment& assessment) {
  std::vector<PauseSeries> shown = pause_series(cells, saved);
  const Zoom zoom = zoom_for(shown);
  std::erase_if(shown, stops_the_world);
  draw_zoom(shown, zoom, assessment);
  const PauseSeries* hybrid = find_series(shown, "concurrent");
  const PauseSeries* insertion = find_series(shown, "concurrent", kInsertionMode);
  for (const PauseSeries& series : shown) {
    count_short_pauses(series, &series == hybrid || &series == insertion, assessment.evidence);
  }
  if (assessment.evidence.needs(hybrid != nullptr && insertion != nullptr,
                                "The rule needs concurrent's pauses under both barriers.",
                                kMeasureAgain)) {
    judge_slope(*insertion, *hybrid, assessment.evidence);
  }
}

}  // namespace

Claim pause_zoom_claim() {
  return {.name = "pause-vs-heap-zoom",
          .kind = Kind::kShown,
          .source = kGoTalk,
          .claim =
              "Nearly all concurrent pauses are under 2 ms, with a slight slope for Go 1.5's "
              "design.",
          .rule =
              "Under each barrier, at least 99% of concurrent's pauses are under 2 ms, and so at "
              "every size is the median of a cycle's longer pause. Under barrier=insertion, the "
              "fitted slope against the heap is above 0.",
          .uses = is_of_heap_sweep,
          .assess = assess_zoom};
}

}  // namespace tare::reports::figures
