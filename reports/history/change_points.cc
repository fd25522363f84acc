#include "reports/history/change_points.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "reports/history/noise_model.h"
#include "reports/stats/median.h"

namespace tare::history {
namespace {

constexpr std::size_t kWindow = 2 * kShortestLevel - 1;
constexpr std::size_t kMostProposals = 40;
constexpr double kOutlierDeviations = 3;

using Values = std::vector<double>;

Values slice(const Values& values, std::size_t first, std::size_t end) {
  return {values.begin() + static_cast<std::ptrdiff_t>(first),
          values.begin() + static_cast<std::ptrdiff_t>(end)};
}

// Estimates the noise's standard deviation from the upper quartile of the differences between
// neighbours, which a few steps and outliers don't affect. It is 0 if most neighbours are equal.
double deviation_of(const Values& values) {
  constexpr double kQuartileInDeviations = 1.627;
  Values gaps(values.size() - 1);
  for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = std::abs(values[i + 1] - values[i]);
  std::sort(gaps.begin(), gaps.end());
  return gaps[3 * (gaps.size() - 1) / 4] / kQuartileInDeviations;
}

// Clamps each value to within `reach` of the median of the values around it.
Values clamp_outliers(const Values& values, double reach) {
  Values pulled = values;
  for (std::size_t i = 0; reach > 0 && i < values.size(); ++i) {
    const std::size_t first = std::min(i - std::min(i, kWindow / 2), values.size() - kWindow);
    const double centre = stats::median(slice(values, first, first + kWindow));
    pulled[i] = std::clamp(values[i], centre - reach, centre + reach);
  }
  return pulled;
}

// Binary segmentation: splits where that removes the most squared error, until the best split
// removes no more than `least_gain`.
Bounds propose(const Values& values, double least_gain) {
  Values sums(values.size() + 1);
  std::partial_sum(values.begin(), values.end(), sums.begin() + 1);
  const auto best_split = [&](std::size_t first, std::size_t end) {
    std::pair<double, std::size_t> best{0, 0};
    for (std::size_t at = first + kShortestLevel; at + kShortestLevel <= end; ++at) {
      const auto before = static_cast<double>(at - first);
      const auto after = static_cast<double>(end - at);
      const double step = (sums[end] - sums[at]) / after - (sums[at] - sums[first]) / before;
      best = std::max(best, {step * step * before * after / (before + after), at});
    }
    return best;
  };
  Bounds bounds{0, values.size()};
  while (bounds.size() < kMostProposals + 2) {
    std::pair<double, std::size_t> best{0, 0};
    for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
      best = std::max(best, best_split(bounds[i], bounds[i + 1]));
    }
    if (best.first <= least_gain) break;
    bounds.insert(std::lower_bound(bounds.begin(), bounds.end(), best.second), best.second);
  }
  return bounds;
}

Bounds without_bound(Bounds bounds, std::size_t index) {
  bounds.erase(bounds.begin() + static_cast<std::ptrdiff_t>(index));
  return bounds;
}

// Drops the proposed steps one at a time, and returns the set with the best penalised likelihood.
// For Student's t with f degrees of freedom, (f - 1/2) log(1 + t² / f) is close to the square of a
// normal variable, which exceeds 2 log(1 / p) with a chance under p. Here 1 + t² / f is the ratio
// of the errors without a step and with it.
Bounds select(const Values& values, Bounds bounds, double least_deviation, double false_alarms) {
  NoiseModel model(values);
  const auto runs = static_cast<double>(values.size());
  const auto error_of = [&](const Bounds& steps) {
    return std::max(model.error_of(steps), runs * least_deviation * least_deviation);
  };
  const double penalty = 2 * std::log((runs - static_cast<double>(kWindow)) / false_alarms);
  Bounds best = bounds;
  double error = error_of(bounds);
  double lead = 0;  // How far the score of `best` is ahead of that of `bounds`.
  while (bounds.size() > 2) {
    std::pair<double, std::size_t> simpler{HUGE_VAL, 1};
    for (std::size_t i = 1; i + 1 < bounds.size(); ++i) {
      simpler = std::min(simpler, {model.error_of(without_bound(bounds, i)), i});
    }
    const double freedom = runs - static_cast<double>(bounds.size());
    bounds = without_bound(bounds, simpler.second);
    const double before = std::exchange(error, error_of(bounds));
    lead += (freedom - 0.5) * std::log(error / before) - penalty;
    if (lead > 0) continue;
    best = bounds;
    lead = 0;
  }
  return best;
}

// Whether the runs next to the step show at least half of it, and neither side is a mere cluster of
// outliers.
bool is_step(const Values& values, std::size_t first, std::size_t at, std::size_t end,
             double tolerance) {
  const double from = stats::median(slice(values, first, at));
  const double to = stats::median(slice(values, at, end));
  if (from == to || std::abs(to - from) < tolerance * std::abs(from)) return false;
  const Values before = slice(values, std::max(first, at - std::min(at, kWindow)), at);
  const Values after = slice(values, at, std::min(end, at + kWindow));
  // `runs` should lie on the side of `level`, all of them if they are few, and otherwise all but
  // one.
  const auto is_scattered = [&](const Values& runs, double level, double other) {
    const auto strays = std::count_if(runs.begin(), runs.end(), [&](double value) {
      return std::abs(value - level) > std::abs(value - other);
    });
    return strays > (runs.size() < kWindow ? 0 : 1);
  };
  if (is_scattered(before, from, to) || is_scattered(after, to, from)) return false;
  const double jump = stats::median(after) - stats::median(before);
  return jump / (to - from) >= 0.5 && std::abs(jump) >= tolerance * std::abs(from);
}

// Removes each short level after which the old one returns. Any machine has such bursts of slow or
// fast runs.
Bounds without_bursts(const Values& values, Bounds bounds) {
  const auto level = [&](std::size_t i) {
    return stats::median(slice(values, bounds[i], bounds[i + 1]));
  };
  for (std::size_t i = 1; i + 2 < bounds.size();) {
    const bool is_undone =
        std::abs(level(i + 1) - level(i - 1)) < std::abs(level(i) - level(i - 1)) / 2;
    if (bounds[i + 1] - bounds[i] < kWindow && is_undone) {
      bounds = without_bound(without_bound(bounds, i), i);
    } else {
      ++i;
    }
  }
  return bounds;
}

Bounds find_steps(const Values& values, const Thresholds& thresholds) {
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  if (values.size() <= kWindow || *least == *most) return {0, values.size()};
  const double scale = *least > 0 ? stats::median(values) : std::max(-*least, *most);
  Values scaled = values;
  for (double& value : scaled) value = *least > 0 ? std::log(value / scale) : value / scale;
  constexpr double kRoundingError = 1e-7;
  const double floor = std::max(thresholds.least_noise / scale, kRoundingError);
  const double deviation = deviation_of(scaled);
  const double reach = deviation > 0 ? kOutlierDeviations * std::max(deviation, floor) : 0;
  scaled = clamp_outliers(scaled, reach);
  const double least_gain = std::pow(kOutlierDeviations * std::max(deviation, floor), 2);
  Bounds bounds = without_bursts(
      values, select(scaled, propose(scaled, least_gain), floor, thresholds.false_alarms));
  for (std::size_t i = 1; i + 1 < bounds.size();) {
    if (is_step(values, bounds[i - 1], bounds[i], bounds[i + 1], thresholds.tolerance)) {
      ++i;
    } else {
      bounds = without_bound(bounds, i);
      i = std::max<std::size_t>(i - 1, 1);  // The step before now leads to a longer level.
    }
  }
  return bounds;
}

}  // namespace

std::vector<Level> find_levels(const std::vector<double>& values, const Thresholds& thresholds) {
  const Bounds bounds = find_steps(values, thresholds);
  std::vector<Level> levels;
  levels.reserve(bounds.size());
  for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
    levels.push_back(
        {bounds[i], bounds[i + 1], stats::median(slice(values, bounds[i], bounds[i + 1]))});
  }
  return levels;
}

}  // namespace tare::history
