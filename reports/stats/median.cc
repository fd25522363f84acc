// Each sample falls below the true median with probability 1/2, so the number that do is binomial.
// The interval that drops `k` sorted samples from each end misses the median only if at most `k`
// fall below it or at most `k` above it, which has probability 2 P(Binomial(n, 1/2) <= k).
#include "reports/stats/median.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tare::stats {
namespace {

constexpr double kTargetConfidence = 0.95;

struct Trim {
  std::size_t dropped = 0;  // From each end.
  double confidence = 0;
};

Trim trim_for(std::size_t count) {
  if (count < 2) return {};
  // In logarithms, because 2^-count underflows past about a thousand samples.
  double log_term = -static_cast<double>(count) * std::numbers::ln2;
  double tail = std::pow(0.5, count);
  Trim trim{.dropped = 0, .confidence = 1 - 2 * tail};
  for (std::size_t k = 1; 2 * k < count; ++k) {
    log_term += std::log(static_cast<double>(count - k + 1) / static_cast<double>(k));
    tail += std::exp(log_term);
    if (1 - 2 * tail < kTargetConfidence) break;
    trim = {.dropped = k, .confidence = 1 - 2 * tail};
  }
  return trim;
}

}  // namespace

Estimate estimate_median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  const std::size_t count = samples.size();
  const double median = samples.at((count - 1) / 2) / 2 + samples.at(count / 2) / 2;
  if (count == 1) return {.value = samples.front()};
  const std::size_t dropped = trim_for(count).dropped;
  return {.value = median, .low = samples[dropped], .high = samples[count - 1 - dropped]};
}

double interval_confidence(std::size_t count) { return trim_for(count).confidence; }

}  // namespace tare::stats
