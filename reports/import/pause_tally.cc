#include "reports/import/pause_tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "reports/stats/proportion.h"
#include "runtime/base/percentile.h"
#include "tare/metric_table.h"

namespace tare::import {
namespace {

// A logarithmic scale with steps of at most 1/32: a double's exponent and first five mantissa bits.
std::uint64_t grid_line(std::uint64_t value) {
  return std::bit_cast<std::uint64_t>(static_cast<double>(value)) >> 47;
}

results::Value value_or_blank(std::optional<std::uint64_t> value) {
  if (!value) return std::string();
  return static_cast<double>(*value);
}

}  // namespace

std::vector<std::pair<std::uint64_t, std::uint64_t>> ValueCounts::sorted() const {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> all(counts_.begin(), counts_.end());
  std::ranges::sort(all);
  return all;
}

std::optional<double> ValueCounts::at_rank(std::uint64_t rank) const {
  std::uint64_t passed = 0;
  for (const auto& [value, count] : sorted()) {
    passed += count;
    if (passed >= rank) return static_cast<double>(value);
  }
  return std::nullopt;
}

std::optional<double> ValueCounts::percentile(std::uint64_t per_mille) const {
  return at_rank(nearest_rank(total_, per_mille));
}

Metric ValueCounts::metric(const MetricInfo& info, std::uint64_t per_mille,
                           bool with_bounds) const {
  Metric metric = reported_metric(info, percentile(per_mille));
  metric.count = total_;
  if (!with_bounds || total_ == 0 || per_mille == 1000) return metric;
  const stats::Proportion share =
      stats::estimate_proportion(total_ - nearest_rank(total_, per_mille), total_);
  const auto with_share_beyond = [&](double part) {
    const double rank = std::round((1 - part) * static_cast<double>(total_));
    return at_rank(std::max<std::uint64_t>(static_cast<std::uint64_t>(rank), 1));
  };
  metric.low = with_share_beyond(share.high);
  metric.high = with_share_beyond(share.low);
  return metric;
}

Series ValueCounts::quantiles(std::string name, std::string column) const {
  Series series{std::move(name), {std::move(column), "quantile"}};
  std::uint64_t passed = 0;
  std::optional<std::uint64_t> last_line;
  for (const auto& [value, count] : sorted()) {
    passed += count;
    if (std::exchange(last_line, grid_line(value)) != grid_line(value)) series.rows.emplace_back();
    series.rows.back() = {static_cast<double>(value),
                          static_cast<double>(passed) / static_cast<double>(total_)};
  }
  return series;
}

Metric reported_metric(const MetricInfo& info, std::optional<double> value, std::string reason) {
  Metric metric = value ? info.of(value) : info.missing(std::move(reason));
  metric.source = Source::kReported;
  if (value) metric.samples = {*value};
  return metric;
}

Strings notice_of_processes(std::uint64_t processes) {
  if (processes <= 1) return {};
  return {fmt::format("the log holds {} processes, and its figures mix their pauses", processes)};
}

void PauseTally::complete(const LoggedPause& pause) {
  if (pause.time_ns && !pause.time_is_uptime) add_clock_reading(*pause.time_ns);
  add_to_stretch(pause);
  durations_.add(pause.duration_ns);
  holds_.add(pause.duration_ns);
  total_ns_ += static_cast<double>(pause.duration_ns);
  if (pause.live_bytes) live_sizes_.add(*pause.live_bytes);
  if (count() <= kMostWholeSeries) {
    whole_.push_back(pause);
    return;
  }
  for (const LoggedPause& kept : whole_) keep_if_longest(kept);
  whole_.clear();
  keep_if_longest(pause);
}

void PauseTally::keep_if_longest(const LoggedPause& pause) {
  const std::uint64_t across = pause.live_bytes ? 1 + grid_line(*pause.live_bytes) : 0;
  const std::uint64_t square = across << 32 | grid_line(pause.duration_ns);
  const auto [place, is_new] = squares_.try_emplace(square, pause);
  if (!is_new && pause.duration_ns > place->second.duration_ns) place->second = pause;
}

void PauseTally::add_to_stretch(const LoggedPause& pause) {
  const auto longer = [](const LoggedPause& a, const LoggedPause& b) {
    return b.duration_ns > a.duration_ns ? b : a;
  };
  if (count() == kMostStretches * pauses_in_stretch_) {
    for (std::size_t at = 0; at < kMostStretches / 2; ++at) {
      stretches_[at] = longer(stretches_[2 * at], stretches_[2 * at + 1]);
    }
    stretches_.resize(kMostStretches / 2);
    pauses_in_stretch_ *= 2;
  }
  if (count() == stretches_.size() * pauses_in_stretch_) {
    stretches_.push_back(pause);
  } else {
    stretches_.back() = longer(stretches_.back(), pause);
  }
}

Series PauseTally::series() const {
  std::vector<LoggedPause> kept = squares_.empty() ? whole_ : stretches_;
  kept.reserve(kept.size() + squares_.size());
  for (const auto& [square, longest] : squares_) kept.push_back(longest);
  std::ranges::sort(kept, {}, &LoggedPause::order);
  kept.erase(std::ranges::unique(kept, {}, &LoggedPause::order).begin(), kept.end());
  Series series{.name = "pauses",
                .columns = {"repetition", "time_ns", "kind", "duration_ns", "live_bytes",
                            "used_bytes", "committed_bytes"}};
  series.rows.reserve(kept.size());
  for (LoggedPause& pause : kept) {
    if (pause.time_ns && !pause.time_is_uptime) *pause.time_ns -= earliest_ns_;
    series.rows.push_back({1.0, value_or_blank(pause.time_ns), std::string(pause.kind),
                           value_or_blank(pause.duration_ns), value_or_blank(pause.live_bytes),
                           value_or_blank(pause.used_bytes),
                           value_or_blank(pause.committed_bytes)});
  }
  return series;
}

void PauseTally::describe(results::Cell& cell, std::string_view live_note) const {
  cell.metrics.push_back(reported_metric(metrics::kPauseCount, static_cast<double>(count())));
  if (!squares_.empty()) {
    cell.metrics.back().note =
        "the figures are of all; the series keeps the longest of any within 3% in duration and "
        "live bytes, and the longest in each thousandth of the log";
  }
  for (const auto& [info, per_mille] : {std::pair(&metrics::kPauseP50Ns, 500U),
                                        {&metrics::kPauseP99Ns, 990U},
                                        {&metrics::kPauseMaxNs, 1000U}}) {
    cell.metrics.push_back(durations_.metric(*info, per_mille, options_.with_bounds));
  }
  cell.metrics.push_back(holds_.metric(metrics::kHoldP99Ns, 990, options_.with_bounds));
  cell.metrics.push_back(holds_.metric(metrics::kHoldMaxNs, 1000, options_.with_bounds));
  cell.metrics.push_back(reported_metric(metrics::kPauseTotalNs, total_ns_));
  cell.metrics.push_back(reported_metric(metrics::kHoldTotalNs, total_ns_ + stalled_ns_));
  cell.metrics.push_back(reported_metric(metrics::kLiveBytes, live_sizes_.percentile(500),
                                         "the log gives no heap size for any pause"));
  if (live_sizes_.total() > 0) cell.metrics.back().note = live_note;
  cell.metrics.push_back(reported_metric(metrics::kHeapBeforeMaxBytes, most_used_bytes_,
                                         "no line of a pause gives the heap"));
  if (count() > 0) cell.series.push_back(series());
  if (options_.for_pooling) cell.series.push_back(holds_.quantiles("holds", "duration_ns"));
}

}  // namespace tare::import
