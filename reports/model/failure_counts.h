// Metrics that count something which should never happen.
#pragma once

#include <algorithm>
#include <string_view>

#include "reports/model/results.h"

namespace tare::results {

// Whether the metric's figure is its worst repetition. A median would read 0 for a tracer that
// loses events in one process of four.
constexpr bool counts_failures(std::string_view metric) {
  return metric.ends_with("_lost") || metric.ends_with("_dropped") ||
         metric.ends_with("_failures") || metric.ends_with("_errors") ||
         metric == "gc_allocation_stalls";
}

// If the metric counts failures, makes its value the worst sample, and its interval their range.
inline void take_worst_of_failures(Metric& metric) {
  if (!counts_failures(metric.name) || !metric.value) return;
  double least = *metric.value;
  for (const double sample : metric.samples) {
    least = std::min(least, sample);
    metric.value = std::max(*metric.value, sample);
  }
  if (metric.samples.size() < 2) return;
  metric.low = least;
  metric.high = metric.value;
}

}  // namespace tare::results
