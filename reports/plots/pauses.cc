#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/text.h"
#include "reports/model/labels/sweeps.h"
#include "reports/plots/curves.h"
#include "reports/plots/logs.h"
#include "reports/plots/report_plots.h"
#include "reports/plots/series.h"
#include "reports/plots/thinning.h"
#include "reports/stats/median.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

constexpr std::size_t kMostPauses = 3000;  // In one plot, before they are thinned.
constexpr double kFinestGrid = 0.02;

std::size_t pauses_drawn(const Plot& plot) {
  std::size_t count = 0;
  for (const Layer& layer : plot.layers) {
    if (layer.mark == Mark::kScatter) count += layer.points.size();
  }
  return count;
}

void thin_if_crowded(Plot& plot, const std::string& lines) {
  const std::size_t total = pauses_drawn(plot);
  if (total <= kMostPauses) return;
  double grid = kFinestGrid / 2;
  do {
    grid *= 2;
    for (Layer& layer : plot.layers) {
      if (layer.mark == Mark::kScatter) thin(layer.points, grid);
    }
  } while (pauses_drawn(plot) > kMostPauses && grid < 4 * kFinestGrid);
  plot.subtitle = "Dots are pauses, thinned where they overlap; " + lines + ".";
  plot.caption.push_back(fmt::format(
      "Of {} pauses, {} are drawn: the longest of any that lie within {:g}% on both axes. Every "
      "outlier shows, but the dots' density means nothing. series/pauses.csv has all that the "
      "results keep.",
      total, pauses_drawn(plot), 100 * grid));
}

// The lines join the p99s if every cell had the pauses for one, or else the medians, or the
// longest.
const MetricInfo& line_metric(const Panel& panel) {
  for (const MetricInfo* metric : {&metrics::kPauseP99Ns, &metrics::kPauseP50Ns}) {
    const auto all_have_it = [&](const Curve& curve) {
      const Cells paused = with_metric(curve.cells, metrics::kPauseMaxNs);
      return with_metric(paused, *metric).size() == paused.size();
    };
    if (std::ranges::all_of(panel.curves, all_have_it)) return *metric;
  }
  return metrics::kPauseMaxNs;
}

void add_curve(Plot& plot, const Curve& curve, std::string_view heap, const MetricInfo& metric) {
  Layer scatter{
      .mark = Mark::kScatter, .name = curve.name, .in_legend = false, .style = curve.style};
  Layer line{.name = curve.name, .style = curve.style};
  Layer out_of_memory{
      .mark = Mark::kOutOfMemory, .name = curve.name + ": out of memory", .style = curve.style};
  for (const Cell* cell : curve.cells) {
    const Metric* pause = measured(*cell, metric);
    std::vector<Point> pauses = series_points(*cell, "pauses", heap, "duration_ns");
    auto size = value_of(*cell, heap);
    if (!size && !pauses.empty()) size = median_x(pauses);
    if (pause != nullptr && size) line.points.push_back(point_of(*size, *pause));
    for (Point& point : pauses) {
      if (pause != nullptr) point.source = pause->source;
      scatter.points.push_back(std::move(point));
    }
    if (pause != nullptr && pause->source == Source::kReported)
      line.name = curve.name + " (reported)";
    if (cell->status != results::Status::kOutOfMemory) continue;
    if (const double wanted = wanted_live_bytes(*cell); wanted > 0 && heap == "live_bytes") {
      out_of_memory.points.push_back({.x = wanted});
    } else {
      add_once(plot.caption, fmt::format("{} ran out of memory.", curve.name));
    }
  }
  if (!out_of_memory.points.empty()) {
    add_once(plot.caption,
             "A cross at the top marks the live size at which a cell ran out of memory.");
  }
  scatter.in_legend = line.points.empty();
  scatter.series = line.series = curve.name;
  plot.layers.insert(plot.layers.end(), {scatter, line, out_of_memory});
}

// A scatter and a line for each phase, unless the collector has only one.
void add_phases(Plot& plot, const Curve& curve) {
  std::vector<std::string> phases;
  std::vector<Layer> scatters;
  std::vector<Layer> lines;
  bool reported = false;
  for (const Cell* cell :
       with_metric(with_metric(curve.cells, metrics::kPauseMaxNs), metrics::kLiveBytes)) {
    const OpenEnum<Source>& source = measured(*cell, metrics::kPauseMaxNs)->source;
    reported = reported || source == Source::kReported;
    for (auto& [phase, points] :
         series_parts(*cell, "pauses", "kind", "live_bytes", "duration_ns")) {
      const std::size_t index = add_once(phases, phase);
      scatters.resize(phases.size(), {.mark = Mark::kScatter, .in_legend = false});
      lines.resize(phases.size());
      std::vector<double> durations;
      for (Point& point : points) {
        point.source = source;
        durations.push_back(point.y);
        scatters[index].points.push_back(point);
      }
      lines[index].points.push_back({.x = *value_of(*cell, metrics::kLiveBytes),
                                     .y = stats::median(durations),
                                     .source = source});
    }
  }
  if (phases.size() < 2) return;
  // In reverse order of name, which puts each cycle's start first and doesn't depend on the run.
  std::vector<std::string> ordered = phases;
  std::sort(ordered.rbegin(), ordered.rend());
  for (const std::string& phase : ordered) {
    const std::size_t index = add_once(phases, phase);
    scatters[index].name = lines[index].name =
        fmt::format("{}: {}{}", curve.name, phase, reported ? " (reported)" : "");
    scatters[index].style = lines[index].style = next_style(plot, curve.style);
    plot.layers.insert(plot.layers.end(), {scatters[index], lines[index]});
  }
}

void add_heap_plot(const Panel& panel, const std::string& workload, const HeapAxis& heap,
                   const Palette& palette, std::vector<Plot>& plots) {
  const MetricInfo& metric = line_metric(panel);
  const std::string lines = fmt::format(
      "lines join each cell's {}",
      metric.column.full_title.empty() ? metric.column.title : metric.column.full_title);
  const bool is_live = heap.column == "live_bytes";
  Plot plot = plot_for(
      panel, {.name = fmt::format("pauses {} {}", workload, is_live ? "" : heap.column),
              .title = "GC pause against heap: " + workload,
              .subtitle = "Dots are every pause; " + lines +
                          (&metric == &metrics::kPauseMaxNs ? "." : ", with its interval."),
              .x = {.label = std::string(heap.label), .unit = "bytes", .log = true},
              .y = {.label = "pause", .unit = "ns", .log = true}});
  const bool logs_alone = panel.curves.empty();
  if (logs_alone) {
    plot.subtitle = "Dots are every pause; each larger mark is a log's p99.";
  } else {
    plot.title += heap.logs.empty() ? "" : ", with logs";
    plot.caption.insert(plot.caption.begin(),
                        "A pause lasts from the request to stop until the mutators are released. "
                        "Stalls outside pauses, such as assists, don't show here.");
  }
  for (const Curve& curve : panel.curves) add_curve(plot, curve, heap.column, metric);
  add_logs(plot, heap, palette);
  thin_if_crowded(plot, logs_alone ? "each larger mark is a log's p99" : lines);
  finish_plot(std::move(plot), plots);
}

void add_phase_plot(const Panel& panel, const std::string& workload, const HeapAxis& live,
                    std::vector<Plot>& plots) {
  Plot plot = plot_for(
      panel,
      {.name = "phases " + workload,
       .title = "GC pause by phase against heap: " + workload,
       .subtitle = "Dots are every pause; lines join each phase's median.",
       .caption = {"All repetitions are pooled. A collector with one kind of pause is left out."},
       .x = {.label = std::string(live.label), .unit = "bytes", .log = true},
       .y = {.label = "pause", .unit = "ns", .log = true}});
  for (const Curve& curve : panel.curves) add_phases(plot, curve);
  thin_if_crowded(plot, "lines join each phase's median");
  finish_plot(std::move(plot), plots);
}

}  // namespace

std::vector<Plot> pause_plots(const Cells& cells, const Palette& palette) {
  const std::vector<HeapAxis> heaps = heap_axes(filter(cells, is_log));
  std::vector<Cells> groups = collection_experiments(cells, metrics::kPauseMaxNs);
  // A sweep comes first, since only it has a curve.
  const auto swept = std::ranges::find_if(
      groups, [](const Cells& group) { return !in_sweep_of(group, "live").empty(); });
  if (swept != groups.end()) std::rotate(groups.begin(), swept, swept + 1);
  std::vector<Plot> plots;
  for (const Cells& experiment : groups) {
    const Cells group = by_live_size(experiment);
    const std::string& workload = group.front()->workload;
    for (const Panel& panel : panels_of(group, "live", "collector", palette)) {
      for (const HeapAxis& heap : heaps) add_heap_plot(panel, workload, heap, palette, plots);
      add_phase_plot(panel, workload, heaps.front(), plots);
    }
  }
  if (!groups.empty()) return plots;
  for (const HeapAxis& heap : heaps) add_heap_plot({}, results::kImportedLog, heap, palette, plots);
  return plots;
}

}  // namespace tare::reports
