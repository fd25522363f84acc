#include "reports/history/noise_model.h"

#include <algorithm>
#include <cmath>

namespace tare::history {
namespace {

// The Kalman filter of the local-level model. It starts from one value, as after a step of any
// size.
struct Filter {
  double walk = 0;
  double level = 0;
  double level_variance = 1;  // The level's variance, over that of the independent noise.

  double spread() const { return level_variance + walk + 1; }

  // Returns the squared error of its prediction, over that prediction's variance.
  double observe(double value) {
    const double error = value - level;
    const double weight = 1 / spread();
    level_variance = 1 - weight;
    level += level_variance * error;
    return error * error * weight;
  }
};

}  // namespace

NoiseModel::NoiseModel(std::vector<double> values) : values_(std::move(values)) {
  const auto count = static_cast<double>(values_.size());
  for (std::size_t i = 0; i < kWalks.size(); ++i) {
    Filter filter{kWalks[i]};
    double log_spread = -std::log(count);  // Relative to a constant level.
    for (std::size_t at = 1; at < values_.size(); ++at) {
      log_spread += std::log(filter.spread());
      filter.observe(0);
    }
    walk_penalties_[i] = std::exp(log_spread / (count - 1));
  }
}

const NoiseModel::Stretch& NoiseModel::stretch(std::size_t first, std::size_t end) {
  const auto [place, is_new] = stretches_.try_emplace({first, end});
  Stretch& made = place->second;
  if (!is_new) return made;
  double mean = 0;
  for (std::size_t at = first; at < end; ++at) mean += values_[at];
  mean /= static_cast<double>(end - first);
  std::array<Filter, kWalks.size()> filters;
  for (std::size_t i = 0; i < kWalks.size(); ++i) filters[i] = {kWalks[i], values_[first]};
  made.first_residual = values_[first] - mean;
  for (std::size_t at = first; at < end; ++at) {
    const double residual = values_[at] - mean;
    made.squares += residual * residual;
    made.products += residual * made.last_residual;
    made.last_residual = residual;
    for (std::size_t i = 0; at > first && i < kWalks.size(); ++i) {
      made.walk_errors[i] += filters[i].observe(values_[at]);
    }
  }
  return made;
}

double NoiseModel::error_of(const Bounds& bounds) {
  Stretch whole{.first_residual = stretch(bounds[0], bounds[1]).first_residual};
  for (std::size_t level = 0; level + 1 < bounds.size(); ++level) {
    const Stretch& part = stretch(bounds[level], bounds[level + 1]);
    whole.squares += part.squares;
    whole.products += part.products + whole.last_residual * part.first_residual;
    whole.last_residual = part.last_residual;
    for (std::size_t i = 0; i < kWalks.size(); ++i) whole.walk_errors[i] += part.walk_errors[i];
  }
  const double inner =
      whole.squares - std::pow(whole.first_residual, 2) - std::pow(whole.last_residual, 2);
  const double correlation = inner > 0 ? std::clamp(whole.products / inner, 0.0, 1.0) : 0;
  double error = whole.squares - correlation * (2 * whole.products - correlation * inner);
  for (std::size_t i = 0; i < kWalks.size(); ++i) {
    error = std::min(error, whole.walk_errors[i] * walk_penalties_[i]);
  }
  return error;
}

}  // namespace tare::history
