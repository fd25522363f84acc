#include "harness/measure/summary/tails.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "reports/model/labels/cells.h"
#include "reports/model/pairing.h"
#include "reports/model/series.h"
#include "reports/stats/pooled.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

// A series lists its observations in one of three ways, which docs/metrics.md defines: a row for
// each, or rows with the share of them up to that value, or with the share of time from it on.
stats::Observations observations_in(const launch::Repetition& round, const Pooling& pooling,
                                    double count) {
  const auto column = [&](std::string_view name) {
    return results::numbers_in(round, pooling.series, name);
  };
  const std::vector<double> values = column(pooling.column);
  const std::vector<double> quantiles = column("quantile");
  const std::vector<double> time_ratios = column("time_ratio");
  const double wall_ns = reports::value_of(round, metrics::kWallNs).value_or(1);
  stats::Observations observations;
  for (std::size_t row = 0; row < values.size(); ++row) {
    double weight = 1;
    if (!quantiles.empty()) {
      weight = count * (quantiles[row] - (row > 0 ? quantiles[row - 1] : 0));
    } else if (!time_ratios.empty()) {
      weight = wall_ns * (time_ratios[row] - (row + 1 < values.size() ? time_ratios[row + 1] : 0));
    }
    if (weight > 0) observations.push_back({values[row], weight});
  }
  return observations;
}

// How many observations the repetition's own figure had. 0 if it had none, or doesn't say.
std::uint64_t count_in(const launch::Repetition& round, std::string_view metric) {
  const Metric* own = reports::measured(round, metric);
  return own != nullptr ? own->count : 0;
}

// Whether a series has the observations behind the repetition's own figure.
bool can_pool(const launch::Repetition& round, const Pooling& pooling) {
  const Series* series = results::find(round.series, pooling.series);
  return series != nullptr && std::ranges::count(series->columns, pooling.column) != 0;
}

void withhold(Metric& metric, std::string reason) {
  metric.value = metric.low = metric.high = std::nullopt;
  metric.confidence = 0;
  metric.reason = std::move(reason);
}

void pool(Metric& metric, const Pooling& pooling, const std::vector<launch::Repetition>& rounds) {
  const std::uint64_t needed = stats::observations_needed(pooling.quantile);
  std::vector<stats::Observations> processes;
  std::uint64_t total = 0;
  for (const launch::Repetition& round : rounds) {
    if (reports::measured(round, metric.name) == nullptr) continue;
    const std::uint64_t count = count_in(round, metric.name);
    processes.push_back(observations_in(round, pooling, static_cast<double>(count)));
    if (processes.back().empty()) {
      // The median of the repetitions' own figures stands, if each had the observations for it.
      if (metric.count == 0 || metric.count >= needed) return;
      return withhold(metric, fmt::format("the subject gives no series to pool, and this "
                                          "percentile needs {} observations in each repetition",
                                          needed));
    }
    total += std::max<std::uint64_t>(count, processes.back().size());
  }
  metric.count = total;
  if (total < needed) {
    return withhold(metric, fmt::format("this percentile needs {} observations, and the "
                                        "repetitions had fewer: measure for longer",
                                        needed));
  }
  results::set_estimate(metric, stats::estimate_pooled(processes, total, pooling.quantile));
}

}  // namespace

void combine_tail(Metric& metric, const std::vector<launch::Repetition>& rounds) {
  const MetricInfo* row = metrics::find(metric.name);
  if (row != nullptr && !row->pooling.series.empty()) return pool(metric, row->pooling, rounds);
  if (!metrics::has(metric.name, &MetricInfo::is_maximum)) return;
  // The greatest so far estimates nothing, so it has no interval.
  results::set_estimate(metric, {.value = std::ranges::max(metric.samples)});
  metric.count = 0;
  for (const launch::Repetition& round : rounds) metric.count += count_in(round, metric.name);
}

std::vector<ShortTail> short_tails(const std::vector<launch::Repetition>& rounds) {
  std::vector<ShortTail> tails;
  Strings series;  // Only the first short percentile of each is named.
  for (const MetricInfo* row : metrics::kAll) {
    const Pooling& pooling = row->pooling;
    if (pooling.series.empty() || contains(series, std::string(pooling.series))) continue;
    double total = 0;
    for (const launch::Repetition& round : rounds) {
      if (can_pool(round, pooling)) total += static_cast<double>(count_in(round, *row));
    }
    const auto needed = static_cast<double>(stats::observations_needed(pooling.quantile));
    if (total == 0 || total >= needed) continue;
    series.emplace_back(pooling.series);
    tails.push_back({*row, std::ceil((needed / total - 1) * static_cast<double>(rounds.size()))});
  }
  return tails;
}

}  // namespace tare::measure
