#include "reports/model/pairing.h"

#include <cmath>

#include "tare/metric_table.h"

namespace tare::results {
namespace {

// The metric's samples, if there is one for each repetition. Otherwise their rounds are unknown.
const std::vector<double>* samples_of_every_round(const Cell& cell, std::string_view name) {
  const Metric* metric = find(cell.metrics, name);
  if (cell.status != Status::kOk || metric == nullptr) return nullptr;
  const Metric* wall = find(cell.metrics, metrics::kWallNs);
  const std::size_t repetitions =
      cell.rounds.empty() ? (wall != nullptr ? wall : metric)->samples.size() : cell.rounds.size();
  return metric->samples.size() == repetitions ? &metric->samples : nullptr;
}

}  // namespace

void set_estimate(Metric& metric, const stats::Estimate& estimate) {
  metric.value = estimate.value;
  metric.low = estimate.low;
  metric.high = estimate.high;
  metric.confidence = estimate.confidence;
}

bool is_tail(std::string_view metric) {
  const MetricInfo* row = metrics::find(metric);
  return row != nullptr &&
         (!row->pooling.series.empty() || metrics::has(metric, &MetricInfo::is_maximum));
}

void use_typical_tails(Results& results) {
  for (Cell& cell : results.cells) {
    for (Metric& metric : cell.metrics) {
      std::vector<double> samples = metric.samples;
      std::erase_if(samples, [](double sample) { return !std::isfinite(sample); });
      if (samples.empty() || !is_tail(metric.name)) continue;
      set_estimate(metric, stats::estimate_median(samples, sampling_of(cell)));
      metric.reason.clear();
    }
  }
}

std::string_view compared_metric(const Cell& cell) {
  for (const MetricInfo* row : {&metrics::kRetentionEvents, &metrics::kNsPerEvent,
                                &metrics::kCpuNsPerRequest, &metrics::kWallNs}) {
    const Metric* metric = find(cell.metrics, *row);
    if (metric != nullptr && metric->value) return row->key;
  }
  return {};
}

std::vector<std::pair<std::size_t, std::size_t>> shared_rounds(RoundList first, RoundList second) {
  const auto round_of = [](const RoundList& list, std::size_t at) -> std::size_t {
    return list.rounds.empty() ? at + 1 : list.rounds[at];
  };
  std::vector<std::pair<std::size_t, std::size_t>> shared;
  for (std::size_t one = 0, other = 0; one < first.count && other < second.count;) {
    const std::size_t ones = round_of(first, one);
    const std::size_t others = round_of(second, other);
    if (ones == others) shared.emplace_back(one, other);
    if (ones <= others) ++one;
    if (others <= ones) ++other;
  }
  return shared;
}

std::vector<double> round_by_round(const Cell& first, const Cell& second, std::string_view metric,
                                   const std::function<double(double, double)>& combine) {
  const std::vector<double>* firsts = samples_of_every_round(first, metric);
  const std::vector<double>* seconds = samples_of_every_round(second, metric);
  std::vector<double> combined;
  if (firsts == nullptr || seconds == nullptr) return combined;
  for (const auto& [one, other] :
       shared_rounds({first.rounds, firsts->size()}, {second.rounds, seconds->size()})) {
    const double value = combine((*firsts)[one], (*seconds)[other]);
    if (std::isfinite(value)) combined.push_back(value);
  }
  return combined;
}

std::optional<stats::Estimate> paired_ratio(const Cell& first, const Cell& second,
                                            std::string_view metric) {
  const std::vector<double> ratios = round_by_round(first, second, metric);
  if (ratios.empty()) return std::nullopt;
  return stats::estimate_median(ratios, sampling_of(first.is_sequential ? first : second));
}

}  // namespace tare::results
