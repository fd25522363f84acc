// How much of a series a set of steps leaves unexplained, under the noise model that fits best.
//
// Runs that are close in time have correlated noise, and a test that assumes independence finds
// steps in any drift. So two models are tried, each with one fitted parameter. In the first, each
// residual is partly the one before (autoregression of order 1). In the second, independent noise
// lies on a level that takes a random walk (the local-level model).
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <vector>

namespace tare::history {

// 0, the first index of each later level, and the number of values.
using Bounds = std::vector<std::size_t>;

class NoiseModel {
 public:
  explicit NoiseModel(std::vector<double> values);

  // The sum of squared errors of prediction, scaled so that less means a greater likelihood.
  double error_of(const Bounds& bounds);

 private:
  // The variances of the walk's step that are tried, over that of the independent noise.
  static constexpr std::array kWalks{0.001, 0.004, 0.016, 0.06, 0.25, 1.0, 4.0, 100.0};

  // What one level contributes to the errors of both models.
  struct Stretch {
    double first_residual = 0;
    double last_residual = 0;
    double squares = 0;
    double products = 0;  // Of neighbouring residuals.
    std::array<double, kWalks.size()> walk_errors{};
  };

  const Stretch& stretch(std::size_t first, std::size_t end);

  std::vector<double> values_;
  // For each of kWalks, the likelihood's penalty for its wider predictions, as a factor on its
  // error.
  std::array<double, kWalks.size()> walk_penalties_{};
  std::map<std::pair<std::size_t, std::size_t>, Stretch> stretches_;
};

}  // namespace tare::history
