// The pairs of one benchmark so far, metric by metric.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/gate/sampling/comparison.h"
#include "reports/stats/median_sequence.h"

namespace tare::gate {

// New over old. If either is zero or less, it gives 0, 1 or infinity, according to their order.
double paired_ratio(double old_value, double new_value);

struct Column {
  std::string name;
  std::vector<std::size_t> trials;  // The trials that add values to it.
  BothSides<std::vector<std::optional<double>>> by_pair;
  BothSides<stats::MedianSequence> values;
  // Of the pairs in which both sides had a value. The bounds are order statistics, so those of the
  // ratios are also those of their logarithms.
  stats::MedianSequence ratios;
  stats::MedianSequence differences;

  void add(std::size_t pair, const BothSides<std::optional<double>>& figures);
  // Whether at least two runs gave a value on that side, and all the same one.
  bool repeats(Side side) const;
};

class Ledger {
 public:
  explicit Ledger(BothSides<results::Cell> identity) : medians_(std::move(identity)) {}

  void add(const std::vector<std::size_t>& trials, std::size_t number, const Pair& pair);

  // Each metric with the median of its values, or the largest if it counts failures; or null, with
  // the reason that its first run gave.
  const results::Cell& medians(Side side) const { return medians_[side]; }
  const Column* column(std::string_view metric) const { return results::find(columns_, metric); }

 private:
  Column& column_for(const Metric& metric, const std::vector<std::size_t>& trials);
  void show_median(Side side, const Metric& metric);

  BothSides<results::Cell> medians_;
  std::vector<Column> columns_;
};

}  // namespace tare::gate
