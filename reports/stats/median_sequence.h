// A confidence sequence for a median: bounds that stay valid however often they are looked at, and
// whenever sampling stops.
//
// The method is testing by betting. To rule out that the median is m or more, start with a capital
// of 1, and before each sample bet a fixed share of it that the sample falls below m. If the median
// really is m or more, the bet is at best fair. So by Ville's inequality, the chance that the
// capital ever reaches 1/risk is at most `risk`, and reaching it rules m out.
//
// The best share to bet depends on how far the median is from m, so the capital is split between
// several shares. The total depends only on how many samples fell below m, which makes each bound
// an order statistic.
//
// The samples may have any distribution, and need not be independent. The one assumption is that
// each has the same median, given those before it. An outlier weighs no more than any other sample.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace tare::stats {

// How many of `count` samples must fall on one side of a value to rule it out as the median.
// Returns count + 1 if even all of them would not be enough.
std::size_t samples_to_rule_out(std::size_t count, double risk);

// How many samples it will take to rule a value out, if `share` of them keep falling on one side of
// it. Empty if that is over ten million.
std::optional<std::size_t> count_to_rule_out(double share, double risk);

class MedianSequence {
 public:
  // `sample` may be infinite, but not NaN.
  void add(double sample);

  std::size_t count() const noexcept { return sorted_.size(); }
  // These four need at least one sample.
  double median() const;
  double least() const { return sorted_.front(); }
  double greatest() const { return sorted_.back(); }
  double share_below(double value) const;

  // The chance that a bound is ever on the wrong side of the median is `risk` at most. Each is
  // infinite until there are enough samples.
  double lower_bound(double risk) const;
  double upper_bound(double risk) const;

 private:
  std::vector<double> sorted_;
};

}  // namespace tare::stats
