#include <fmt/core.h>

#include <array>
#include <functional>
#include <span>

#include "reports/formats/text.h"
#include "reports/model/labels/sweeps.h"
#include "reports/plots/curves.h"
#include "reports/plots/report_plots.h"
#include "reports/plots/rows.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

struct Percentile {
  std::string_view metric;
  const char* words;
};

constexpr std::array<Percentile, 3> kPercentiles{{{metrics::kLatencyP999Ns, "p99.9"},
                                                  {metrics::kLatencyP99Ns, "p99"},
                                                  {metrics::kLatencyP50Ns, "p50"}}};
constexpr std::size_t kMostCurvesTogether = 2;  // With more, each percentile gets a plot.
constexpr const char* kWhatLatencyIs =
    "Latency runs from a request's scheduled time, so it includes any wait behind earlier ones.";

// A parameter that latency can be drawn against.
struct Sweep {
  const char* parameter;
  const char* words;
  const char* label;
  const char* unit;
  std::optional<double> (*x_of)(const Cell&);
};

std::optional<double> live_x(const Cell& cell) { return wanted_live_bytes(cell); }
std::optional<double> resident_x(const Cell& cell) {
  return value_of(cell, metrics::kPeakRssBytes);
}
// A command's runtime has memory outside its heap, and its user sets the limit.
std::optional<double> limit_x(const Cell& cell) { return value_of(cell, metrics::kHeapLimitBytes); }
std::optional<double> rate_x(const Cell& cell) {
  const auto rate = parse_count(setting(cell, "rate"));
  return rate ? std::optional(static_cast<double>(*rate)) : std::nullopt;
}

constexpr std::array<Sweep, 4> kSweeps{{
    {"live", "heap", "live bytes requested", "bytes", live_x},
    {"heap", "heap limit", "peak resident memory", "bytes", resident_x},
    {"headroom", "headroom", "peak resident memory", "bytes", resident_x},
    {"rate", "rate", "requests offered", "1/s", rate_x},
}};

constexpr Sweep kHeapOfCommand{"heap", "heap limit", "heap limit", "bytes", limit_x};

void add_latency_plot(const Panel& panel, const Sweep& sweep, std::span<const Percentile> shown,
                      std::vector<Plot>& plots) {
  const std::string& workload = panel.curves.front().cells.front()->workload;
  const std::string which = shown.size() == 1 ? shown.front().words : "";
  Plot plot = plot_for(
      panel,
      {.name = join_nonempty({"latency", which, sweep.parameter, workload}, " "),
       .title = fmt::format("{} against {}: {}", join_nonempty({"Request latency", which}, " "),
                            sweep.words, workload),
       .subtitle = "Over all repetitions, with intervals. Lower is better.",
       .caption = {is_command(*panel.curves.front().cells.front()) ? "As the load reports it."
                                                                   : kWhatLatencyIs},
       .x = {.label = sweep.label, .unit = sweep.unit, .log = true},
       .y = {.label = "latency", .unit = "ns", .log = true}});
  for (const Curve& curve : panel.curves) {
    for (const Percentile& percentile : shown) {
      Layer layer{.name = join_nonempty({curve.name, percentile.words}, " "),
                  .style = next_style(plot, curve.style)};
      for (const Cell* cell : with_metric(curve.cells, percentile.metric)) {
        if (const auto x = sweep.x_of(*cell)) {
          layer.points.push_back(point_of(*x, *measured(*cell, percentile.metric)));
        }
      }
      plot.layers.push_back(std::move(layer));
    }
    note_out_of_memory(plot, curve, sweep.parameter);
  }
  finish_plot(std::move(plot), plots);
}

}  // namespace

std::vector<Plot> latency_plots(const Cells& cells, const Palette& palette) {
  std::vector<Plot> plots;
  Cells unswept;
  for (const Cells& group : collector_experiments(cells, metrics::kLatencyP50Ns)) {
    const std::size_t before = plots.size();
    const bool of_command = is_command(*group.front());
    for (const Sweep& usual : kSweeps) {
      const Sweep& sweep =
          of_command && usual.parameter == std::string_view("heap") ? kHeapOfCommand : usual;
      const Cells swept = in_sweep_of(group, sweep.parameter);
      for (const Panel& panel : panels_of(swept, sweep.parameter, "collector", palette)) {
        const std::size_t each =
            panel.curves.size() > kMostCurvesTogether ? 1 : kPercentiles.size();
        for (std::size_t first = 0; first < kPercentiles.size(); first += each) {
          add_latency_plot(panel, sweep, std::span(kPercentiles).subspan(first, each), plots);
        }
      }
    }
    if (plots.size() == before) append_all(unswept, group);
  }
  RowSpec rows{.base = {.name = "latency",
                        .title = "Request latency",
                        .subtitle = "Filled: the p99.9, with its interval. Hollow: the p50.",
                        .caption = {kWhatLatencyIs},
                        .x = {.label = "latency", .unit = "ns"}},
               .metric = metrics::kLatencyP999Ns,
               .beside = metrics::kLatencyP50Ns,
               .beside_name = "p50",
               .subject = "collector"};
  append_all(plots, row_plots(with_metric(filter(unswept, std::not_fn(is_command)), rows.metric),
                              rows, palette));
  // wrk gives no p99.9.
  rows.base.subtitle = "Filled: the p99, with its interval. Hollow: the p50.";
  rows.base.caption = {"As the load reports it."};
  rows.metric = metrics::kLatencyP99Ns;
  append_all(plots,
             row_plots(with_metric(filter(unswept, is_command), rows.metric), rows, palette));
  return plots;
}

}  // namespace tare::reports
