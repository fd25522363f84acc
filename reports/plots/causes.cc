#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

#include "reports/formats/text.h"
#include "reports/model/labels/comparisons.h"
#include "reports/model/labels/quantity.h"
#include "reports/model/labels/sweeps.h"
#include "reports/plots/report_plots.h"
#include "reports/plots/rows.h"
#include "reports/plots/series.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

struct CauseStyle {
  std::string_view cause;
  std::string_view words;
  std::string_view colour;
};

// The queue behind a cause has its colour, but paler. The last takes any cause that isn't listed.
constexpr std::array<CauseStyle, 17> kCauseStyles{{
    {"pause", "pause", "228833"},
    {"queue_behind_pause", "queue behind a pause", "A6D9B0"},
    {"assist", "assist", "EE7733"},
    {"queue_behind_assist", "queue behind an assist", "F9CCAD"},
    {"sweep", "sweep", "CCBB44"},
    {"queue_behind_sweep", "queue behind a sweep", "EEE8B8"},
    {"allocation_stall", "allocation stall", "CC3311"},
    {"queue_behind_allocation_stall", "queue behind a stall", "EFAFA3"},
    {"page_fault", "page fault", "AA3377"},
    {"queue_behind_page_fault", "queue behind a fault", "E0B0CC"},
    {"scheduler", "scheduler", "4477AA"},
    {"queue_behind_scheduler", "queue behind the scheduler", "B5CBE2"},
    {"machine", "machine", "009988"},
    {"queue_behind_machine", "queue behind the machine", "A0DDD6"},
    {"queue", "plain queueing", "BBBBBB"},
    {"work", "ordinary work", "DDDDDD"},
    {"unknown", "unknown", "444444"},
}};
using Shares = std::array<double, kCauseStyles.size()>;

// Each repetition's shares add up to 1, so dividing by their total gives the mean.
Shares shares_of(const Cell& cell) {
  Shares shares{};
  double total = 0;
  for (const auto& [cause, points] :
       series_parts(cell, "latency_causes", "cause", "time_ratio", "time_ratio")) {
    const auto* style =
        std::ranges::find(kCauseStyles.begin(), kCauseStyles.end() - 1, cause, &CauseStyle::cause);
    for (const Point& point : points) {
      shares[static_cast<std::size_t>(style - kCauseStyles.begin())] += std::max(point.x, 0.0);
      total += std::max(point.x, 0.0);
    }
  }
  for (double& share : shares) share = total > 0 ? share / total : 0;
  return shares;
}

void add_causes_row(Plot& plot, const Cell& cell, std::string label, const MetricInfo& p99,
                    const Palette& palette) {
  const Shares shares = shares_of(cell);
  const auto y = static_cast<double>(plot.rows.size());
  double start = 0;
  for (std::size_t index = 0; index < shares.size(); ++index) {
    // A smaller share would be a name in the legend with nothing to see.
    constexpr double kLeastShare = 0.002;
    if (shares[index] >= kLeastShare) {
      plot.layers[index].points.push_back({shares[index], y, start, start + shares[index]});
    }
    start += shares[index];
  }
  plot.rows.push_back({.label = std::move(label),
                       .figure = "p99 " + format_quantity(*value_of(cell, p99), "ns"),
                       .style = palette.style(cell, {"collector"}, "collector")});
}

std::vector<Plot> plots_of_causes(const Cells& cells, const MetricInfo& p99, const char* name,
                                  const char* what, const Palette& palette) {
  Plot base{
      .name = name,
      .title = fmt::format("What the slowest 1% of {} waited for", what),
      .subtitle = "Shares of their time. The p99 says how slow they were.",
      .caption = {"Means over the repetitions. Only collectors that fire the probes have causes."},
      .x = fitted({.label = "share of the time", .unit = "share"}, {0, 1})};
  for (const CauseStyle& style : kCauseStyles) {
    base.layers.push_back(
        {.mark = Mark::kBar, .name = std::string(style.words), .style = {style.colour}});
  }
  Cells explained;
  for (const Cells& group : collector_experiments(cells, p99)) {
    append_all(explained, filter(with_metric(group, p99),
                                 [](const Cell& cell) { return shares_of(cell) != Shares{}; }));
  }
  return stack_rows(base, explained, "collector",
                    [&](Plot& plot, const Cell& cell, const Comparison& comparison) {
                      add_causes_row(plot, cell, comparison.cell_label(cell), p99, palette);
                    });
}

bool has_requests(const Cell& cell) { return measured(cell, metrics::kLatencyP99Ns) != nullptr; }

}  // namespace

std::vector<Plot> request_cause_plots(const Cells& cells, const Palette& palette) {
  return plots_of_causes(cells, metrics::kLatencyP99Ns, "latency-causes", "requests", palette);
}

std::vector<Plot> stall_cause_plots(const Cells& cells, const Palette& palette) {
  return plots_of_causes(filter(cells, std::not_fn(has_requests)), metrics::kStallP99Ns,
                         "stall-causes", "gaps between clock reads", palette);
}

}  // namespace tare::reports
