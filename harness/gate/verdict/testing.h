// What the tests of rows, policies, outputs and comparisons share.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <stdexcept>

#include "harness/gate/compare/drift.h"
#include "harness/gate/verdict/rule.h"
#include "reports/model/failure_counts.h"
#include "runtime/base/errors.h"

namespace tare::gate {

using testing::HasSubstr;
using testing::Not;

inline Metric figure(const std::string& name, const std::vector<double>& samples,
                     const std::string& unit = "ns", Better better = Better::kLower,
                     Source source = Source::kClock) {
  Metric metric{.name = name,
                .value = median_bounds(samples).value,
                .unit = unit,
                .better = better,
                .source = source,
                .samples = samples};
  results::take_worst_of_failures(metric);
  return metric;
}

inline Metric counter(const std::string& name, const std::vector<double>& samples,
                      Source source = Source::kClock) {
  return figure(name, samples, "count", Better::kLower, source);
}

// Five repetitions within half a percent of `value`.
inline std::vector<double> around(double value) {
  return {value * 0.995, value * 1.002, value, value * 1.005, value * 0.998};
}

// `name` is WORKLOAD/TRACER/COLLECTOR, with any more after it.
inline results::Cell cell_with(const std::string& name, std::vector<Metric> metrics) {
  Strings parts = split(name, '/');
  parts.resize(3);
  return {.name = name,
          .workload = parts[0],
          .tracer = parts[1],
          .collector = parts[2],
          .probes = "off",
          .metrics = std::move(metrics)};
}

inline const Row& row_in(const Rows& rows, const std::string& name, const std::string& metric) {
  for (const Row& row : rows) {
    if (row.name == name && row.metric == metric) return row;
  }
  throw std::out_of_range("no row " + name + " " + metric);
}

// The cause and the fix of the UsageError that `action` throws.
inline std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const UsageError& error) {
    return std::string(error.what()) + " | " + error.fix();
  }
  return "(accepted)";
}

}  // namespace tare::gate
