// A percentile of the observations of many processes, and its interval.
//
// Observations of one process resemble one another, so 10 processes of 1000 pauses are worth less
// than 10,000 pauses. The interval is that of Korn and Graubard (1998) for clustered samples. It
// takes how much the share beyond the percentile varies between the processes, works out how many
// independent observations would vary that much, and bounds the share as Clopper and Pearson do.
// The ends are the observations at those shares, so the interval is as skewed as they are.
#pragma once

#include <cstdint>
#include <vector>

#include "reports/stats/median.h"

namespace tare::stats {

struct Observation {
  double value = 0;
  double weight = 1;
};

// Of one process.
using Observations = std::vector<Observation>;

// With fewer, even the greatest may lie below the true percentile too often for a 95% interval.
std::uint64_t observations_needed(double quantile);

// By nearest rank, and at most 1% too great. `count` is how many observations the weights stand
// for. Some weight must be above 0. One process gives no interval.
Estimate estimate_pooled(const std::vector<Observations>& processes, std::uint64_t count,
                         double quantile);

}  // namespace tare::stats
