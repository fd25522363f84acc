// Percentiles and maxima, which are taken over all of a cell's repetitions together.
#pragma once

#include <string>
#include <vector>

#include "harness/launch/protocol.h"

namespace tare::measure {

// `metric` holds the median of the repetitions' own figures. If it is a maximum, this makes it the
// greatest. If it is a pooled percentile, this takes it from the repetitions' series, or makes it
// null where they have too few observations. Its samples stay as they are.
void combine_tail(Metric& metric, const std::vector<launch::Repetition>& rounds);

struct ShortTail {
  std::string metric;
  double repetitions_needed = 0;  // On top of those so far.
};

// The percentiles that have some observations, but too few.
std::vector<ShortTail> short_tails(const std::vector<launch::Repetition>& rounds);

}  // namespace tare::measure
