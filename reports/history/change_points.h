// Where a series of measurements steps from one level to another.
//
//   1. Values are taken as logarithms if all are positive. Each is pulled to within 3 deviations of
//      the median of the five around it, which damps one or two outliers and keeps a step.
//   2. Binary segmentation proposes more steps than there are.
//   3. They are dropped one at a time, least useful first. Of the models on that path, the one kept
//      has the best likelihood (noise_model.h) after a penalty for each step. That is a Bonferroni
//      bound, over every place in the series, on the likelihood ratio that noise could reach.
//   4. A step must also be abrupt, larger than the tolerance, and not undone within four runs.
#pragma once

#include <cstddef>
#include <vector>

namespace tare::history {

inline constexpr std::size_t kShortestLevel = 3;  // In runs.

struct Level {
  std::size_t first = 0;  // It holds for [first, end).
  std::size_t end = 0;
  double value = 0;  // Their median.
};

struct Thresholds {
  double false_alarms = 0.01;  // The chance allowed that noise alone gives this series any step.
  double tolerance = 0.02;     // The least step, as a share of the level.
  double least_noise = 0;      // In the values' unit. Without it, chance ties would imply no noise.
};

// The levels, in order, which cover all the values. `values` must be finite, and not empty.
std::vector<Level> find_levels(const std::vector<double>& values, const Thresholds& thresholds);

}  // namespace tare::history
