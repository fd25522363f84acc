#include "reports/plots/logs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/formats/text.h"
#include "reports/plots/curves.h"
#include "reports/plots/report_plots.h"
#include "reports/plots/rows.h"
#include "reports/plots/series.h"
#include "reports/plots/thinning.h"
#include "reports/stats/median.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

constexpr std::size_t kMostTimelines = 8;
constexpr std::size_t kMostPausesInTime = 1500;

// The log's pauses against `column`, each noted with its kind.
std::vector<Point> logged_pauses(const Cell& log, std::string_view column) {
  std::vector<Point> pauses;
  for (const auto& [kind, points] : series_parts(log, "pauses", "kind", column, "duration_ns")) {
    for (const Point& point : points) {
      pauses.push_back({.x = point.x, .y = point.y, .source = Source::kReported, .note = kind});
    }
  }
  return pauses;
}

// Go rounds its heap down to whole megabytes, and a logarithmic axis has no place for 0.
std::vector<Point> sized_pauses(const Cell& log, std::string_view column) {
  std::vector<Point> pauses = logged_pauses(log, column);
  std::erase_if(pauses, [](const Point& pause) { return pause.x <= 0; });
  return pauses;
}

void add_timeline(const Cell& log, const Palette& palette, std::vector<Plot>& plots) {
  Plot plot{.name = "pauses-in-time " + log.input,
            .title = "GC pauses in time: " + label(log, {}),
            .subtitle = "Dots are pauses, by the runtime's own word.",
            .x = {.label = "time since the runtime or its log started", .unit = "ns"},
            .y = {.label = "pause", .unit = "ns", .log = true}};
  std::vector<Point> pauses = logged_pauses(log, "time_ns");
  if (value_of(log, metrics::kPauseCount) > static_cast<double>(pauses.size()) && !pauses.empty()) {
    plot.caption.emplace_back(
        "Some pauses are left out: a long log keeps only the longest of each stretch, and one with "
        "no time has no place.");
  }
  if (pauses.size() > kMostPausesInTime) {
    thin_in_time(pauses);
    plot.subtitle += " They are thinned where they overlap.";
  }
  plot.layers.push_back({Mark::kScatter, label(log, {}), /*in_legend=*/false,
                         palette.style(log, {}, "collector"), std::move(pauses)});
  finish_plot(std::move(plot), plots);
}

}  // namespace

double median_x(const std::vector<Point>& points) {
  std::vector<double> xs;
  xs.reserve(points.size());
  for (const Point& point : points) xs.push_back(point.x);
  return stats::median(xs);
}

std::vector<HeapAxis> heap_axes(const Cells& logs) {
  std::vector<HeapAxis> axes{{"live_bytes", "live bytes, as the collector last found"},
                             {"used_bytes", "bytes in use, garbage included"},
                             {"committed_bytes", "bytes committed to the heap"}};
  for (const Cell* log : logs) {
    const auto first = std::find_if(axes.begin(), axes.end(), [&](const HeapAxis& axis) {
      return !sized_pauses(*log, axis.column).empty();
    });
    // The caption of the first plot names a log that has no figure at all.
    (first != axes.end() ? *first : axes.front()).logs.push_back(log);
  }
  std::erase_if(
      axes, [](const HeapAxis& axis) { return axis.logs.empty() && axis.column != "live_bytes"; });
  return axes;
}

void add_logs(Plot& plot, const HeapAxis& axis, const Palette& palette) {
  std::vector<std::string> partial;
  for (const Cell* log : axis.logs) {
    const std::string name = label(*log, {}) + " (reported)";
    const Style style = palette.style(*log, {}, "collector");
    const std::vector<Point> pauses = sized_pauses(*log, axis.column);
    const double total = value_of(*log, metrics::kPauseCount).value_or(0);
    if (static_cast<double>(pauses.size()) < total) {
      partial.push_back(fmt::format("{} of {:.0f} for {}", pauses.size(), total, log->input));
    }
    if (pauses.empty()) continue;
    const Metric* p99 = measured(*log, metrics::kPauseP99Ns);
    plot.layers.push_back({Mark::kScatter, name, /*in_legend=*/p99 == nullptr, style, pauses});
    if (p99 == nullptr) continue;
    // Prefer the metric, which covers all pauses even if the series is thinned.
    const double median_heap = value_of(*log, axis.column).value_or(0);
    Point point = point_of(median_heap > 0 ? median_heap : median_x(pauses), *p99);
    point.note = "its p99, at its median heap";
    plot.layers.push_back({.name = name, .style = style, .points = {point}, .halo = true});
  }
  if (axis.logs.empty()) return;
  if (axis.column == "live_bytes")
    plot.x.label = "live bytes (for a log, the heap after the collection)";
  plot.caption.emplace_back(
      "An imported log is marked “reported”: its pauses and its heap are its runtime's own word, "
      "from another program and maybe another machine. Its p99 stands at its median heap.");
  if (partial.empty()) return;
  plot.caption.push_back(
      fmt::format("Only the pauses that a log keeps with a heap above 0 have a "
                  "place here: {}. The p99 is of all.",
                  join_as_prose(partial)));
}

std::vector<Plot> log_plots(const Cells& cells, const Palette& palette) {
  const Cells logs = with_metric(filter(cells, is_log), metrics::kPauseP99Ns);
  const RowSpec spec{
      .base = {.name = "pauses-logged",
               .title = "Pauses in the imported logs",
               .subtitle = "Filled: the p99. Hollow: the p50. By each runtime's own word.",
               .x = {.label = "pause", .unit = "ns"}},
      .metric = metrics::kPauseP99Ns,
      .beside = metrics::kPauseP50Ns,
      .beside_name = "p50",
      .subject = "collector"};
  std::vector<Plot> plots = row_plots(logs, spec, palette);
  for (std::size_t i = 0; i < std::min(logs.size(), kMostTimelines); ++i) {
    add_timeline(*logs[i], palette, plots);
  }
  if (logs.size() > kMostTimelines) {
    plots.back().caption.push_back(
        fmt::format("Only the first {} logs are drawn in time. series/pauses.csv has the rest.",
                    kMostTimelines));
  }
  return plots;
}

}  // namespace tare::reports
