#include "reports/history/change_points.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "runtime/base/random.h"

namespace tare::history {
namespace {

// Each part is in logarithms, so 0.03 is 3%.
struct Noise {
  const char* name;
  double white = 0.03;
  double correlated = 0;  // With a correlation of 0.8 between neighbours.
  double wander = 0;      // The step of a random walk.
  double slope = 0;       // Over the whole series.
  double outliers = 0;    // The share of runs that are 20% to 100% slow.
};

constexpr Noise kNoises[] = {
    {.name = "independent"},
    {.name = "outliers", .outliers = 0.05},
    {.name = "correlated", .white = 0, .correlated = 0.03},
    {.name = "wander", .wander = 0.005},
    {.name = "slope", .slope = 0.2},
    {.name = "all", .white = 0.02, .correlated = 0.02, .wander = 0.003, .outliers = 0.03},
};

std::vector<double> noisy_runs(const Noise& noise, std::size_t runs, Random& random) {
  const auto uniform = [&] { return (static_cast<double>(random.next() >> 11) + 0.5) * 0x1p-53; };
  const auto normal = [&] {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  };
  std::vector<double> values(runs);
  double correlated = normal();
  double level = 0;
  for (double& value : values) {
    correlated = 0.8 * correlated + 0.6 * normal();
    level += noise.wander * normal() + noise.slope / static_cast<double>(runs);
    value = 100 * std::exp(level + noise.correlated * correlated + noise.white * normal());
    if (uniform() < noise.outliers) value *= 1.2 + 0.8 * uniform();
  }
  return values;
}

std::vector<std::size_t> steps_of(const std::vector<double>& values,
                                  const Thresholds& thresholds = {}) {
  std::vector<std::size_t> steps;
  for (const Level& level : find_levels(values, thresholds)) {
    if (level.first > 0) steps.push_back(level.first);
  }
  return steps;
}

constexpr int kTrials = 1000;

// The percentage of series that get any step, or with `factor` just that one, within a run.
double percent_flagged(const Noise& noise, std::size_t runs, double factor, double false_alarms) {
  Random random(1, runs);
  int flagged = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::vector<double> values = noisy_runs(noise, runs, random);
    for (std::size_t i = runs / 2; i < runs; ++i) values[i] *= factor;
    const std::vector<std::size_t> steps = steps_of(values, {.false_alarms = false_alarms});
    const bool found = steps.size() == 1 && steps[0] + 1 >= runs / 2 && steps[0] <= runs / 2 + 1;
    flagged += static_cast<int>(factor == 1 ? !steps.empty() : found);
  }
  return 100.0 * flagged / kTrials;
}

// These print the error rates that docs/method.md quotes.
TEST(ChangePoints, NoiseAloneIsSeldomCalledAChange) {
  for (const Noise& noise : kNoises) {
    for (const std::size_t runs : {10U, 30U, 100U, 300U}) {
      const double alone = percent_flagged(noise, runs, 1, 0.01);
      const double among_100 = percent_flagged(noise, runs, 1, 0.0005);
      std::printf("%-12s %3zu runs: %.1f%% alone, %.1f%% as one of 100\n", noise.name, runs, alone,
                  among_100);
      EXPECT_LE(alone, 3) << noise.name << ", " << runs;
      EXPECT_LE(among_100, 1) << noise.name << ", " << runs;
    }
  }
}

TEST(ChangePoints, AStepIsFoundWhereItIs) {
  for (const Noise& noise : kNoises) {
    for (const std::size_t runs : {10U, 30U, 100U}) {
      const double small = percent_flagged(noise, runs, 1.1, 0.01);
      const double large = percent_flagged(noise, runs, 1.3, 0.01);
      std::printf("%-12s %3zu runs: +10%% in %.0f%%, +30%% in %.0f%%\n", noise.name, runs, small,
                  large);
      if (runs >= 30) {
        EXPECT_GE(large, 80) << noise.name << ", " << runs;
      }
    }
  }
}

TEST(ChangePoints, ManyStepsDoNotHideOneAnother) {
  Random random(2);
  std::vector<double> values = noisy_runs({.white = 0.01}, 200, random);
  for (const auto& [first, factor] :
       {std::pair{20U, 1.2}, {26U, 1 / 1.2}, {90U, 3.0}, {150U, 0.9}, {197U, 1.5}}) {
    for (std::size_t i = first; i < values.size(); ++i) values[i] *= factor;
  }
  EXPECT_EQ(steps_of(values), (std::vector<std::size_t>{20, 26, 90, 150, 197}));
  EXPECT_EQ(steps_of(values, {.tolerance = 0.6}), std::vector<std::size_t>{90});
}

TEST(ChangePoints, ExactFiguresStepAtOnceButTiesAndSpikesDoNot) {
  EXPECT_EQ(steps_of({12, 12, 12, 16, 16, 16}), std::vector<std::size_t>{3});
  EXPECT_EQ(steps_of({0, 0, 0, 0, 900, 910, 905, 902}), std::vector<std::size_t>{4});
  EXPECT_EQ(steps_of({4, 4, 4, 5, 5, 5}, {.least_noise = 0.2}).size(), 0U);
  EXPECT_EQ(steps_of({1, 1, 1, 1, 1, 9, 9, 1, 1, 1, 1, 1}).size(), 0U);
  EXPECT_EQ(steps_of({1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 9, 9}).size(), 0U);
  EXPECT_EQ(steps_of({-1e300, 1e300, 0, 1e-300, 5, -5, 1e300}).size(), 0U);
  EXPECT_EQ(find_levels({7}, {}).at(0).value, 7);
}

}  // namespace
}  // namespace tare::history
