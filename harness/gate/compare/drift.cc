#include "harness/gate/compare/drift.h"

#include <algorithm>

#include "reports/stats/median.h"

namespace tare::gate {
namespace {

double moved_down(double value, double factor) {
  return value > 0 ? value / factor : value * factor;
}
double moved_up(double value, double factor) { return -moved_down(-value, factor); }

}  // namespace

std::optional<double> swing_of(std::vector<double> samples) {
  if (samples.size() < kFewestRepetitions) return std::nullopt;
  std::sort(samples.begin(), samples.end());
  const std::size_t trimmed = samples.size() / 20;
  if (samples[trimmed] <= 0) return std::nullopt;
  return samples[samples.size() - 1 - trimmed] / samples[trimmed];
}

Bounds median_bounds(const std::vector<double>& samples) {
  const stats::Estimate median = stats::estimate_median(samples);
  return {median.value, median.low.value_or(median.value), median.high.value_or(median.value)};
}

Bounds bounds_to_worst(const std::vector<double>& samples, Better better) {
  Bounds bounds = median_bounds(samples);
  if (better == Better::kLower) {
    bounds.high = std::ranges::max(samples);
  } else {
    bounds.low = std::ranges::min(samples);
  }
  return bounds;
}

Bounds unpaired_bounds(const Row& row, const Bounds& before, const Bounds& after, double swing,
                       double drift) {
  const auto change = [&](double from, double to) {
    if (row.scale == Scale::kDifference) return to - from;
    return from > 0 ? std::max(to, 0.0) / from : kUnbounded;
  };
  const double down = row.limit.better == Better::kLower ? drift : 1;
  const double up = row.limit.better == Better::kLower ? 1 : drift;
  return {change(before.value, after.value),
          std::min(change(before.high, moved_down(after.low, down)),
                   change(before.value, moved_down(after.value, swing * down))),
          std::max(change(before.low, moved_up(after.high, up)),
                   change(before.value, moved_up(after.value, swing * up)))};
}

}  // namespace tare::gate
