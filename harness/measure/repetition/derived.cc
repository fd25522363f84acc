#include "harness/measure/repetition/derived.h"

#include "reports/model/labels/cells.h"
#include "reports/model/series.h"
#include "reports/stats/median.h"
#include "runtime/base/clock.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

void add_over_wall(launch::Repetition& result, const MetricInfo& row, const MetricInfo& of,
                   double factor) {
  const Metric* amount = reports::measured(result, of);
  const double wall_ns = reports::value_of(result, metrics::kWallNs).value_or(0);
  if (amount == nullptr || wall_ns <= 0) return;
  Metric ratio = row.of(factor * amount->value.value_or(0) / wall_ns);
  ratio.source = amount->source;
  results::add_if_new(result.metrics, std::move(ratio));
}

void add_fragmentation(launch::Repetition& result) {
  const std::vector<double> committed = results::numbers_in(result, "pauses", "committed_bytes");
  const std::vector<double> live = results::numbers_in(result, "pauses", "live_bytes");
  std::vector<double> ratios;
  for (std::size_t at = 0; at < committed.size() && at < live.size(); ++at) {
    if (live[at] > 0 && committed[at] > 0) ratios.push_back(committed[at] / live[at]);
  }
  if (ratios.empty()) return;
  results::add_if_new(result.metrics, metrics::kFragmentationRatio.of(stats::median(ratios)));
}

}  // namespace

void add_derived_figures(launch::Repetition& result) {
  add_over_wall(result, metrics::kPauseTimeRatio, metrics::kPauseTotalNs, 1);
  add_over_wall(result, metrics::kHoldTimeRatio, metrics::kHoldTotalNs, 1);
  if (reports::value_of(result, metrics::kAllocatedBytes) > 0.0) {
    add_over_wall(result, metrics::kAllocationRate, metrics::kAllocatedBytes, kNsPerSecond);
  }
  add_fragmentation(result);
}

}  // namespace tare::measure
