#include "reports/model/answers/goal.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/model/amounts.h"
#include "reports/model/answers/phrases.h"
#include "reports/model/labels/quantity.h"
#include "runtime/base/errors.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

// The metrics that must meet a goal on pauses too, where a cell has them. A stall for want of
// memory always counts in full, since a percentile could hide that the heap is starved.
Strings stalls_beside(const std::string& metric) {
  using namespace metrics;
  if (contains({kPauseMaxNs, kCyclePauseMaxNs, kHoldMaxNs}, metric))
    return {kAllocationStallMaxNs, kHoldMaxNs, kStallMaxNs};
  if (contains({kPauseP99Ns, kHoldP99Ns}, metric))
    return {kAllocationStallMaxNs, kHoldP99Ns, kStallP99Ns};
  if (metric == kPauseTotalNs.key) return {kAllocationStallMaxNs, kHoldTotalNs};
  if (metric == kPauseTimeRatio.key) return {kHoldTimeRatio};
  if (metric == kPauseP50Ns.key) return {kAllocationStallMaxNs};
  return {};
}

// "pause_max_ns" for "pause_p99_ns". Empty for a metric that is no pooled percentile.
std::string maximum_of(const std::string& metric) {
  const MetricInfo* row = metrics::find(metric);
  if (row == nullptr || row->pooling.series.empty()) return {};
  return metric.substr(0, metric.rfind("_p")) + "_max_ns";
}

GoalCheck check_metric(const Goal& goal, const Cell& cell, const std::string& name) {
  const Metric* metric = measured(cell, name);
  const bool stands_in = metric == nullptr && goal.is_upper_limit;
  if (stands_in) metric = measured(cell, maximum_of(name));
  if (metric == nullptr) {
    if (metrics::has(name, &MetricInfo::needs_pause) &&
        value_of(cell, metrics::kPauseCount) == 0.0) {
      return {Attainment::kMet, "it never paused"};
    }
    const Metric* absent = results::find(cell.metrics, name);
    return {Attainment::kUnknown, absent != nullptr
                                      ? fmt::format("it has no {}, as {}", name, absent->reason)
                                      : "it has no " + name};
  }
  const auto meets = [&](double value) {
    return value == goal.limit ? goal.allows_equal : (value < goal.limit) == goal.is_upper_limit;
  };
  const double value = metric->value.value_or(0);
  const double worse_end = (goal.is_upper_limit ? metric->high : metric->low).value_or(value);
  const Column column = column_of(*metric);
  return {!meets(value)      ? Attainment::kMissed
          : meets(worse_end) ? Attainment::kMet
                             : Attainment::kProbable,
          fmt::format("{} is {}", title_of(column), describe_answer(*metric, column))};
}

}  // namespace

Goal parse_goal(std::string_view text, std::string_view origin) {
  const std::size_t sign = text.find_first_of("<>");
  if (sign == std::string_view::npos) {
    throw UsageError(
        located(origin, fmt::format("'{}' is not a goal", text)),
        "write it like 'latency_p99_ns<5ms', in quotes so that the shell leaves it alone");
  }
  Goal goal{.metric = std::string(trim(text.substr(0, sign))),
            .is_upper_limit = text[sign] == '<',
            .allows_equal = text.substr(sign + 1).starts_with('=')};
  const MetricInfo* row = metrics::find(goal.metric);
  // Such a family would accept any misspelling of a figure of the pauses.
  if (row == nullptr || (row->is_family() && row->needs_pause)) {
    Strings keys;
    for (const MetricInfo* each : metrics::kAll) {
      if (!each->is_family()) keys.emplace_back(each->key);
    }
    throw unknown_name(origin, "metric", goal.metric, keys, Suggest::kNearestFew);
  }
  const Amount limit = parse_amount(text.substr(sign + (goal.allows_equal ? 2 : 1)), origin);
  check_unit(limit, {.name = goal.metric, .unit = std::string(row->unit)}, origin);
  goal.limit = limit.value;
  return goal;
}

GoalCheck check_goal(const Goal& goal, const Cell& cell) {
  if (cell.status != results::Status::kOk) {
    return {Attainment::kMissed, cell.status == results::Status::kOutOfMemory
                                     ? "it ran out of memory"
                                     : fmt::format("its status is {}", to_string(cell.status))};
  }
  if (!cell.nonconforming.empty()) return {Attainment::kMissed, "it does not conform"};
  if (const auto errors = value_of(cell, metrics::kRequestErrors);
      errors > 0.0 && goal.metric != metrics::kRequestErrors.key) {
    return {Attainment::kMissed, fmt::format("{:.0f} requests failed in one repetition", *errors)};
  }
  GoalCheck worst = check_metric(goal, cell, goal.metric);
  const bool lacks_stalls = results::find(cell.metrics, metrics::kHoldMaxNs) != nullptr &&
                            measured(cell, metrics::kHoldMaxNs) == nullptr;
  if (lacks_stalls && worst.attainment != Attainment::kMissed &&
      !stalls_beside(goal.metric).empty()) {
    return check_metric(goal, cell, metrics::kHoldMaxNs);
  }
  for (const std::string& name : goal.is_upper_limit ? stalls_beside(goal.metric) : Strings{}) {
    const GoalCheck check = check_metric(goal, cell, name);
    // At a tie, the figure that includes the stalls is the better evidence.
    if (check.attainment != Attainment::kUnknown && check.attainment >= worst.attainment) {
      worst = check;
    }
  }
  return worst;
}

}  // namespace tare::reports
