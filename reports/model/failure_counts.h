// Metrics that count something which should never happen.
#pragma once

#include <algorithm>

#include "tare/metric_table.h"

namespace tare::results {

// If the metric counts failures, makes its value the worst sample, and its interval their range.
inline void take_worst_of_failures(Metric& metric) {
  if (!metrics::counts_failures(metric.name) || !metric.value) return;
  double least = *metric.value;
  for (const double sample : metric.samples) {
    least = std::min(least, sample);
    metric.value = std::max(*metric.value, sample);
  }
  if (metric.samples.size() < 2) return;
  metric.low = least;
  metric.high = metric.value;
  metric.confidence = 0;
}

}  // namespace tare::results
