// Compares two cells round by round. The repetitions of one round ran back to back and in random
// order, so the machine's drift cancels in their ratio.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "reports/model/results.h"
#include "reports/stats/median.h"

namespace tare::results {

inline stats::Sampling sampling_of(const Cell& cell) {
  return cell.is_sequential ? stats::Sampling::kSequential : stats::Sampling::kFixed;
}

// Sets the metric's value, interval and confidence.
void set_estimate(Metric& metric, const stats::Estimate& estimate);

// Whether the metric is a maximum or a pooled percentile, and so not the median of its samples.
bool is_tail(std::string_view metric);
// Makes every such metric the median of its samples: a typical repetition's figure. That doesn't
// depend on how many repetitions there were, so two runs can be compared on it.
void use_typical_tails(Results& results);

// The metric on which cells that do the same work are compared: the history kept, the time of an
// event, the CPU time of a request, or else the wall time. Empty if the cell has none of them.
std::string_view compared_metric(const Cell& cell);

// The indices of the repetitions of two cells that ran in the same round. The arguments are each
// cell's Cell::rounds, and how many repetitions it had.
struct RoundList {
  const std::vector<unsigned>& rounds;
  std::size_t count;
};
std::vector<std::pair<std::size_t, std::size_t>> shared_rounds(RoundList first, RoundList second);

// combine(first's sample, second's) for each round that both cells ran in. What isn't finite is
// left out. Empty if either cell failed, or lacks the metric in some repetition.
std::vector<double> round_by_round(
    const Cell& first, const Cell& second, std::string_view metric,
    const std::function<double(double, double)>& combine = std::divides());

// The median of `first` over `second` in those rounds, with its interval. Empty if there are none.
std::optional<stats::Estimate> paired_ratio(const Cell& first, const Cell& second,
                                            std::string_view metric);

}  // namespace tare::results
