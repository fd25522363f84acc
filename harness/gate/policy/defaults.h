// What holds for a metric when no policy says otherwise.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "reports/model/results.h"

namespace tare::gate {

enum class Treatment : std::uint8_t {
  kPlain,       // Gated. The general tolerance replaces its own.
  kTail,        // Gated. The general tolerance can only widen its own.
  kShown,       // Not gated.
  kIncidental,  // Not gated in this workload, even by a rule for the metric in every benchmark.
  kOmitted,     // It repeats another metric, or explains rather than judges.
};

struct MetricDefault {
  std::string_view metric;
  Treatment treatment = Treatment::kOmitted;
  double tolerance = 0.05;
  double floor = 0;
  std::string_view noise_metric;  // Raises the floor, where a cell has it.
};

std::span<const MetricDefault> metric_defaults();
MetricDefault default_for(const results::Cell& cell, const results::Metric& metric);

bool is_pause_length(std::string_view metric);
// Whether the metric is a pause's length, and the cell never paused.
bool lacks_for_want_of_pauses(const results::Cell& cell, std::string_view metric);

}  // namespace tare::gate
