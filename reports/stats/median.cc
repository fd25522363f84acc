// Each sample falls below the true median with probability 1/2, so the number that do is binomial.
// The interval that drops `k` sorted samples from each end misses the median only if at most `k`
// fall below it or at most `k` above it, which has probability 2 P(Binomial(n, 1/2) <= k).
#include "reports/stats/median.h"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>

#include "reports/stats/median_sequence.h"

namespace tare::stats {
namespace {

constexpr double kRiskOfEachEnd = (1 - kConfidence) / 2;

boost::math::binomial samples_below_median(std::size_t count) {
  return {static_cast<double>(count), 0.5};
}

// The greatest `k` that keeps the target confidence, or 0. Boost rounds a lower quantile down.
std::size_t dropped_from_each_end(std::size_t count) {
  return static_cast<std::size_t>(quantile(samples_below_median(count), kRiskOfEachEnd));
}

bool needs_sequence(std::size_t count, Sampling sampling) {
  return sampling == Sampling::kSequential && count >= kLeastSequentialSamples;
}

double sort_and_take_median(std::vector<double>& samples) {
  std::sort(samples.begin(), samples.end());
  return samples.at((samples.size() - 1) / 2) / 2 + samples.at(samples.size() / 2) / 2;
}

}  // namespace

double median(std::vector<double> samples) { return sort_and_take_median(samples); }

Estimate estimate_median(std::vector<double> samples, Sampling sampling) {
  const double value = sort_and_take_median(samples);
  const std::size_t count = samples.size();
  if (count == 1) return {.value = value};
  const std::size_t dropped = needs_sequence(count, sampling)
                                  ? count - samples_to_rule_out(count, kRiskOfEachEnd)
                                  : dropped_from_each_end(count);
  return {value, samples[dropped], samples[count - 1 - dropped],
          interval_confidence(count, sampling)};
}

double interval_confidence(std::size_t count, Sampling sampling) {
  if (count < 2) return 0;
  if (needs_sequence(count, sampling)) return kConfidence;
  return 1 - 2 * cdf(samples_below_median(count), dropped_from_each_end(count));
}

}  // namespace tare::stats
