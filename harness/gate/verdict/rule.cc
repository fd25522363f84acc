#include "harness/gate/verdict/rule.h"

#include <algorithm>
#include <cmath>

namespace tare::gate {
namespace {

// So that 105 against 100 is within 5%, however the two were rounded.
constexpr double kRoundingSlack = 1e-12;
constexpr double kLeastCounterChange = 0.05;

double inverse_or_unbounded(double ratio) { return ratio > 0 ? 1 / ratio : kUnbounded; }

// As a difference. A rate that may fall to 1/(1 + t) of itself may lose t/(1 + t) of itself.
double tolerated_difference(const Limit& limit, double old_value) {
  const double share =
      limit.better == Better::kLower ? limit.tolerance : limit.tolerance / (1 + limit.tolerance);
  return share * std::abs(old_value);
}

}  // namespace

Scale scale_for(const Limit& limit, double old_value, double new_value) {
  const bool near_zero =
      old_value <= 0 || new_value <= 0 || limit.floor > tolerated_difference(limit, old_value);
  return near_zero ? Scale::kDifference : Scale::kRatio;
}

Bounds worsening(const Row& row) {
  const auto [value, low, high] = row.estimate.value_or(Bounds{0, -kUnbounded, kUnbounded});
  const bool lower_is_better = row.limit.better == Better::kLower;
  if (row.scale == Scale::kRatio && !lower_is_better) {
    return {inverse_or_unbounded(value) - 1, inverse_or_unbounded(high) - 1,
            inverse_or_unbounded(low) - 1};
  }
  const double origin = row.scale == Scale::kRatio   ? 1
                        : row.scale == Scale::kValue ? row.threshold
                                                     : 0;
  if (lower_is_better) return {value - origin, low - origin, high - origin};
  return {origin - value, origin - high, origin - low};
}

double allowance(const Row& row) {
  if (row.scale == Scale::kValue) return 0;
  if (row.scale == Scale::kRatio) return row.limit.tolerance;
  return std::max(row.limit.floor, tolerated_difference(row.limit, row.old_value.value_or(0)));
}

Verdict judge(const Row& row, Look look) {
  if (row.kind == Kind::kShown) return Verdict::kPass;
  if (!row.estimate) return Verdict::kInconclusive;
  const Bounds worse = worsening(row);
  const double allowed = allowance(row) * (1 + kRoundingSlack);
  if (worse.high <= allowed) return Verdict::kPass;
  if (worse.low > allowed) return Verdict::kRegression;
  const bool probable = worse.low > allowed / 2 && worse.value > allowed;
  return look == Look::kLast && probable ? Verdict::kRegression : Verdict::kInconclusive;
}

std::optional<double> detectable_change(const Row& row) {
  const Bounds worse = worsening(row);
  const double allowed = allowance(row);
  // The estimate at which the lower bound, as far below it as now, would reach half the allowance.
  const double needed =
      row.scale == Scale::kRatio
          ? (1 + allowed / 2) * (1 + worse.value) * inverse_or_unbounded(1 + worse.low) - 1
          : allowed / 2 + worse.value - worse.low;
  if (!std::isfinite(needed)) return std::nullopt;
  return std::max(allowed, needed);
}

bool has_improved(const Row& row) {
  if ((row.kind != Kind::kExact && row.kind != Kind::kTiming) || row.verdict != Verdict::kPass) {
    return false;
  }
  const Bounds worse = worsening(row);
  const double gain =
      row.scale == Scale::kRatio ? inverse_or_unbounded(1 + worse.value) - 1 : -worse.value;
  return worse.high < 0 && gain > allowance(row);
}

bool has_moved(const Row& row) {
  if (row.kind != Kind::kShown || row.source == Source::kClock || !row.old_value ||
      !row.new_value) {
    return false;
  }
  const double change = std::abs(*row.new_value - *row.old_value);
  const bool is_large = change > kLeastCounterChange * std::abs(*row.old_value);
  const Bounds worse = worsening(row);
  if (!std::isfinite(worse.low) || !std::isfinite(worse.high)) return is_large;
  return (worse.low > 0 || worse.high < 0) && (is_large || worse.low == worse.high);
}

Verdict worst_of(const Rows& rows) {
  Verdict worst = Verdict::kPass;
  for (const Row& row : rows) worst = std::max(worst, row.verdict);
  return worst;
}

int exit_code(Verdict verdict, OnInconclusive on_inconclusive) {
  if (verdict != Verdict::kInconclusive) return verdict == Verdict::kPass ? 0 : 1;
  if (on_inconclusive == OnInconclusive::kWarn) return 3;
  return on_inconclusive == OnInconclusive::kPass ? 0 : 1;
}

}  // namespace tare::gate
