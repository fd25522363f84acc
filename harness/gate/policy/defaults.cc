#include "harness/gate/policy/defaults.h"

#include "reports/model/labels/cells.h"
#include "tare/metric_table.h"

namespace tare::gate {

GateDefault default_for(const results::Cell& cell, const Metric& metric) {
  const MetricInfo* row = metrics::find(metric.name);
  GateDefault found = row != nullptr ? row->gate : GateDefault{};
  // A name like "*_errors" is gated only if the plug-in also says that fewer are better.
  if (row != nullptr && row->is_family() && row->combine == Combine::kWorst &&
      metric.better != Better::kLower) {
    found.treatment = Treatment::kOmitted;
  }
  if (cell.has(Trait::kTakesTurns) &&
      (metric.name == metrics::kWallNs || metric.name == metrics::kCpuNs)) {
    found.treatment = Treatment::kIncidental;
  }
  // A load may run for a fixed time, so a service is judged by the request.
  if (reports::measured(cell, metrics::kCpuNsPerRequest) != nullptr) {
    if (metric.name == metrics::kRequestsPerSecond) return {Treatment::kPlain};
    if (contains({metrics::kWallNs, metrics::kCpuNs, metrics::kInstructions}, metric.name)) {
      found.treatment = Treatment::kIncidental;
    }
  }
  const bool is_benchmark = reports::is_benchmark(cell);
  // Nothing is known of a program's own counters, not even whether they were multiplexed.
  if (is_benchmark && metric.source == Source::kReported && metric.name != metrics::kIterations) {
    return {Treatment::kShown};
  }
  if (found.treatment == Treatment::kIfSimulated) {
    const bool gated = is_benchmark || metric.source == Source::kSimulated;
    found.treatment = gated ? Treatment::kPlain : Treatment::kShown;
  }
  return found;
}

Strings default_metrics() {
  Strings keys;
  for (const MetricInfo* row : metrics::kAll) {
    if (row->gate.treatment != Treatment::kOmitted && !row->is_family())
      keys.emplace_back(row->key);
  }
  return keys;
}

bool is_absent_without_pauses(const results::Cell& cell, std::string_view metric) {
  return metrics::has(metric, &MetricInfo::needs_pause) &&
         reports::value_of(cell, metrics::kPauseCount) == 0.0;
}

}  // namespace tare::gate
