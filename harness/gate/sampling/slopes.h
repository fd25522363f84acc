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

// The figure for the exponent of `percentile`, whose own figures came from `source`.
Metric slope_metric(const MetricInfo& percentile, double exponent, const OpenEnum<Source>& source);

// What cells of one sweep have in common: all but their plug-ins' names and `live`.
std::string work_apart_from_live(const results::Cell& cell);

struct HeapSweep {
  std::string name;  // A member's, with every size: "garbage/null/stw/live=8MiB,64MiB".
  std::vector<std::size_t> members;
  std::vector<double> live_bytes;  // Of each member. No two are equal.
};

// Those with at least two sizes.
std::vector<HeapSweep> sweeps_of(const std::vector<results::Cell>& cells);

// The least-squares slope of log value against log size: 0 if flat, 1 if in proportion. Every
// value must be over 0.
double exponent(const std::vector<double>& live_bytes, const std::vector<double>& values);

}  // namespace tare::gate
