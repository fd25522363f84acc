// The median of a few repetitions, with an interval that assumes nothing about their distribution.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace tare::stats {

struct Estimate {
  double value = 0;
  std::optional<double> low;  // Both empty for one sample.
  std::optional<double> high;
};

// `samples` must not be empty.
double median(std::vector<double> samples);

// The median, and the narrowest pair of order statistics, equally far from the two ends, that holds
// the true median with 95% confidence. Under six samples no pair does, and the interval is their
// minimum and maximum. `samples` must be finite, and not empty.
Estimate estimate_median(std::vector<double> samples);

// The probability that the interval of `count` independent samples holds the true median.
double interval_confidence(std::size_t count);

}  // namespace tare::stats
