// The median of a few repetitions, with an interval that assumes nothing about their distribution.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace tare::stats {

struct Estimate {
  double value = 0;
  std::optional<double> low;  // Both empty for one sample.
  std::optional<double> high;
  double confidence = 0;  // That the interval holds the true value.
};

inline constexpr double kConfidence = 0.95;

// Whether the number of samples was fixed beforehand, or depended on what they showed.
enum class Sampling : std::uint8_t { kFixed, kSequential };

// The fewest samples that give a sequential interval kConfidence. Until then, sampling must not
// stop because of what the samples show.
inline constexpr std::size_t kLeastSequentialSamples = 8;

// `samples` must not be empty.
double median(std::vector<double> samples);

// The median, and the narrowest pair of order statistics, equally far from the two ends, that holds
// the true median with 95% confidence. Under six samples no pair does, and the interval is their
// minimum and maximum. A sequential interval is wider, since it must hold at every look: see
// median_sequence.h. `samples` must be finite, and not empty.
Estimate estimate_median(std::vector<double> samples, Sampling sampling = Sampling::kFixed);

// The probability that the interval of `count` independent samples holds the true median.
double interval_confidence(std::size_t count, Sampling sampling = Sampling::kFixed);

}  // namespace tare::stats
