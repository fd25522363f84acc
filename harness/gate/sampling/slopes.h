// How a tail grows with the heap, over cells that differ only in `live`.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "reports/model/results.h"
#include "tare/metric_table.h"

namespace tare::gate {

inline constexpr std::array kMetricsWithSlopes{metrics::kPauseP99Ns, metrics::kStallP99Ns};

// What cells of one sweep have in common: all but their plug-ins' names and `live`.
std::string work_apart_from_live(const results::Cell& cell);

struct HeapSweep {
  std::string name;  // A member's, with every size: "garbage/null/stw/live=8MiB,64MiB".
  std::vector<std::size_t> members;
  std::vector<double> live_bytes;  // Of each member. No two are equal.
};

// Those with at least two sizes.
std::vector<HeapSweep> sweeps_of(const std::vector<results::Cell>& cells);

// The metric for how `percentile` grows with the heap: the least-squares slope of log tail against
// log size, which is 0 if the tail is flat and 1 if it grows in proportion. `tails` has a value for
// each member. A tail under `floor`, which must be positive, is noise and counts as the floor.
Metric slope_metric(const HeapSweep& sweep, const MetricInfo& percentile, std::vector<double> tails,
                    double floor, const OpenEnum<Source>& source);

}  // namespace tare::gate
