#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/labels/text.h"
#include "reports/plots/curves.h"
#include "reports/plots/series.h"
#include "reports/plots/subjects.h"
#include "runtime/base/units.h"

namespace tare::reports {
namespace {

constexpr std::size_t kMostPauses = 3000;  // In one plot, before they are thinned.
constexpr double kFinestGrid = 0.02;

std::size_t pauses_drawn(const Plot& plot) {
  std::size_t count = 0;
  for (const Layer& layer : plot.layers) {
    if (layer.mark == Mark::kCloud) count += layer.points.size();
  }
  return count;
}

// Keeps the longest pause in each square of a logarithmic grid. Unlike a sample, this loses no
// outlier: only points that would be drawn on top of another.
void thin(std::vector<Point>& points, double grid) {
  std::sort(points.begin(), points.end(), [](const Point& a, const Point& b) {
    return std::pair(a.y, a.x) > std::pair(b.y, b.x);
  });
  const auto square = [grid](double value) {
    return std::floor(std::log(value) / std::log1p(grid));
  };
  std::set<std::pair<double, double>> taken;
  std::erase_if(points, [&](const Point& point) {
    return point.x > 0 && point.y > 0 && !taken.emplace(square(point.x), square(point.y)).second;
  });
}

void thin_if_crowded(Plot& plot) {
  const std::size_t total = pauses_drawn(plot);
  if (total <= kMostPauses) return;
  double grid = kFinestGrid / 2;
  do {
    grid *= 2;
    for (Layer& layer : plot.layers) {
      if (layer.mark == Mark::kCloud) thin(layer.points, grid);
    }
  } while (pauses_drawn(plot) > kMostPauses && grid < 4 * kFinestGrid);
  plot.subtitle = "Dots are pauses, thinned where they overlap; lines join each cell's p99.";
  plot.caption.push_back(fmt::format(
      "Of {} pauses, {} are drawn: the longest of any that lie within {:g}% on both axes. Every "
      "outlier shows, but the dots' density means nothing. series/pauses.csv has them all.",
      total, pauses_drawn(plot), 100 * grid));
}

void add_curve(Plot& plot, const Curve& curve) {
  Layer cloud{.mark = Mark::kCloud, .name = curve.name, .in_legend = false, .style = curve.style};
  Layer p99{.name = curve.name, .style = curve.style};
  Layer exhausted{
      .mark = Mark::kOutOfMemory, .name = curve.name + ": out of memory", .style = curve.style};
  for (const Cell* cell : curve.cells) {
    const Metric* pause = measured(*cell, "pause_p99_ns");
    const auto live = value_of(*cell, "live_bytes");
    if (pause != nullptr && live) p99.points.push_back(point_of(*live, *pause));
    for (Point& point : series_points(*cell, "pauses", "live_bytes", "duration_ns")) {
      if (pause != nullptr) point.source = pause->source;
      cloud.points.push_back(std::move(point));
    }
    if (pause != nullptr && pause->source == "reported") p99.name = curve.name + " (reported)";
    if (cell->status != results::Status::kOutOfMemory) continue;
    if (const auto wanted = parse_bytes(setting(*cell, "live"))) {
      exhausted.points.push_back({.x = static_cast<double>(*wanted)});
    } else {
      add_once(plot.caption, fmt::format("{} ran out of memory.", curve.name));
    }
  }
  if (!exhausted.points.empty()) {
    add_once(plot.caption,
             "A cross at the top marks the live size at which a cell ran out of memory.");
  }
  cloud.in_legend = p99.points.empty();
  plot.layers.insert(plot.layers.end(), {cloud, p99, exhausted});
}

}  // namespace

std::vector<Cells> pause_experiments(const Cells& cells) {
  const auto paused = [](const Cell& cell) {
    return cell.status == results::Status::kOutOfMemory ||
           measured(cell, "pause_p99_ns") != nullptr;
  };
  std::vector<Cells> all;
  std::vector<Cells> preferred;
  for (const Cells& experiment : experiments(cells)) {
    const Cells shown = where(experiment, paused);
    if (with_metric(shown, "pause_p99_ns").empty()) continue;
    all.push_back(shown);
    Cells compared;
    for (const Cells& group : group_by(shown, without(varying(shown), {"live", "collector"}))) {
      if (group.size() > 1) compared.insert(compared.end(), group.begin(), group.end());
    }
    if (!compared.empty()) preferred.push_back(compared);
  }
  return preferred.empty() ? all : preferred;
}

std::vector<Plot> pause_plots(const Cells& cells, const Palette& palette) {
  std::vector<Plot> plots;
  for (const Cells& group : pause_experiments(cells)) {
    const std::string& workload = group.front()->workload;
    const Plot blank{
        .name = "pauses " + workload,
        .title = "GC pause against heap: " + workload,
        .subtitle = "Dots are every pause; lines join each cell's p99, with its interval.",
        .caption = {"A pause lasts from the request to stop until the mutators are released. "
                    "Stalls outside pauses, such as assists, don't show here."},
        .x = {.label = "live bytes, as the collector last found", .unit = "bytes", .log = true},
        .y = {.label = "pause", .unit = "ns", .log = true}};
    for (const Panel& panel : panels_of(group, "live", "collector", palette)) {
      Plot plot = plot_for(panel, blank);
      for (const Curve& curve : panel.curves) add_curve(plot, curve);
      thin_if_crowded(plot);
      finish_plot(std::move(plot), plots);
    }
  }
  return plots;
}

}  // namespace tare::reports
