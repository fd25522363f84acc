#include "reports/figures/pause_series.h"

#include <fmt/core.h>

#include <map>

#include "reports/figures/cell_values.h"
#include "reports/figures/plotting.h"
#include "reports/formats/text.h"
#include "reports/plots/curves.h"
#include "reports/plots/series.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::reports::figures {
namespace {

std::string mode_of(const Cell& cell) {
  if (setting(cell, "barrier") == "insertion") return std::string(kInsertionMode);
  return setting(cell, "gcstoptheworld") == "1" ? std::string(kStoppedGoMode) : "";
}

PauseSeries series_of(const Cells& cells, const Measurements& saved) {
  const Cell& first = *cells.front();
  const std::string mode = mode_of(first);
  Layer curve = curve_for(first, "collector", saved, mode.empty() ? 0 : 1, mode);
  // The barriers' dots mingle, and are too small to tell apart by shape.
  if (mode == kInsertionMode) curve.style = kVermilion;
  if (pause_tail(first)->source == Source::kReported) curve.name += " (reported)";
  Layer scatter{
      .mark = Mark::kScatter, .name = curve.name, .in_legend = false, .style = curve.style};
  for (const Cell* cell : cells) {
    const Metric& p99 = *pause_tail(*cell);
    curve.points.push_back(point_of(*value_of(*cell, metrics::kLiveBytes), p99));
    for (Point& point : series_points(*cell, "pauses", "live_bytes", "duration_ns")) {
      point.source = p99.source;
      scatter.points.push_back(std::move(point));
    }
  }
  return {first.collector, mode, curve, scatter, cells};
}

}  // namespace

const Metric* pause_tail(const Cell& cell) {
  const Metric* p99 = measured(cell, metrics::kPauseP99Ns);
  return p99 != nullptr ? p99 : measured(cell, metrics::kPauseMaxNs);
}

bool is_of_heap_sweep(const Cell& cell) {
  return cell.workload == "garbage" && cell.tracer == kBaselineTracer && cell.probes == kNoProbes &&
         setting(cell, "workers") == "1";
}

std::vector<PauseSeries> pause_series(const Cells& cells, const Measurements& saved) {
  const Cells paused = filter(with_metric(cells, metrics::kLiveBytes), pause_tail);
  std::vector<PauseSeries> all;
  for (const Cells& group : group_by(paused, {"collector", "barrier", "gcstoptheworld"})) {
    all.push_back(series_of(group, saved));
  }
  return all;
}

const PauseSeries* find_series(const std::vector<PauseSeries>& all, std::string_view collector,
                               std::string_view mode) {
  for (const PauseSeries& series : all) {
    if (series.collector == collector && series.mode == mode) return &series;
  }
  return nullptr;
}

std::vector<Point> longer_pauses(const Cells& cells) {
  std::vector<Point> medians;
  for (const Cell* cell : cells) {
    std::map<double, double> longest;  // By repetition.
    for (const auto& kind : series_parts(*cell, "pauses", "kind", "repetition", "duration_ns")) {
      std::map<double, std::vector<double>> durations;
      for (const Point& pause : kind.value) durations[pause.x].push_back(pause.y);
      for (const auto& [repetition, all] : durations) {
        longest[repetition] = std::max(longest[repetition], stats::median(all));
      }
    }
    for (const auto& [repetition, pause_ns] : longest) {
      medians.push_back({.x = *value_of(*cell, metrics::kLiveBytes), .y = pause_ns});
    }
  }
  return medians;
}

bool shows_a_trend(const std::vector<double>& live_sizes, Evidence& evidence) {
  constexpr double kLeastTop = 128 * kMiB;
  const bool enough = live_sizes.size() >= 3 && live_sizes.back() >= kLeastTop &&
                      live_sizes.back() >= 8 * live_sizes.front();
  return evidence.needs(
      enough,
      fmt::format("A trend needs 3 heap sizes that span 8× and reach {}; there are {}, up to {}.",
                  size_text(kLeastTop), live_sizes.size(),
                  size_text(live_sizes.empty() ? 0 : live_sizes.back())),
      live_sizes.empty() || live_sizes.front() < 16 * kMiB ? kLargerPreset
                                                           : "Free at least 512 MiB of memory.");
}

Plot pause_plot(std::string title, std::string subtitle, bool log) {
  return {.name = log ? "log" : "",
          .title = std::move(title),
          .subtitle = std::move(subtitle),
          .caption = {"The workload is garbage, with one worker. A pause lasts from the request to "
                      "stop until the mutators are released; assists and other stalls don't show."},
          .x = {.label = "live heap", .unit = "bytes", .log = log},
          .y = {.label = "pause", .unit = "ns", .log = log}};
}

}  // namespace tare::reports::figures
