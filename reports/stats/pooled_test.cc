#include "reports/stats/pooled.h"

#include <gtest/gtest.h>

#include <cmath>
#include <iostream>
#include <random>

namespace tare::stats {
namespace {

TEST(Pooled, NeedsEnoughObservationsToBoundThePercentile) {
  EXPECT_EQ(observations_needed(0.5), 6U);
  EXPECT_EQ(observations_needed(0.99), 368U);
  EXPECT_EQ(observations_needed(0.999), 3688U);
}

TEST(Pooled, FindsATailThatMostProcessesLack) {
  std::vector<Observations> processes(10, Observations(100, {.value = 50e3}));
  std::fill_n(processes[3].begin(), 20, Observation{.value = 6e6});
  const Estimate p99 = estimate_pooled(processes, 1000, 0.99);
  EXPECT_EQ(p99.value, 6e6);
  EXPECT_EQ(p99.low, 50e3) << "it rests on one process";
  EXPECT_EQ(p99.high, 6e6);
  EXPECT_EQ(estimate_pooled(processes, 1000, 0.98).value, 50e3);
}

TEST(Pooled, GoesByWeightAndTakesAnyValue) {
  const std::vector<Observations> process{{{0, 1}, {7, 8}, {1e20, 1}}};
  EXPECT_EQ(estimate_pooled(process, 10, 0.1).value, 0);
  EXPECT_EQ(estimate_pooled(process, 10, 0.9).value, 7);
  EXPECT_EQ(estimate_pooled(process, 10, 0.91).value, 1e20);
  EXPECT_FALSE(estimate_pooled(process, 10, 0.5).low);
}

// Lognormal observations, with a lognormal factor for each process.
TEST(Pooled, IntervalsCoverTheTruePercentile) {
  constexpr int kRuns = 400;
  constexpr std::size_t kEach = 60;
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::normal_distribution<> normal;
  for (const auto& [quantile, deviations] : {std::pair{0.5, 0.0}, {0.99, 2.326348}}) {
    for (const double between : {0.0, 0.3, 0.6}) {
      for (const std::size_t count : {8, 30}) {
        const double truth = 1e6 * std::exp(deviations * std::hypot(1, between));
        int covered = 0;
        for (int run = 0; run < kRuns; ++run) {
          std::vector<Observations> processes(count, Observations(kEach));
          for (Observations& process : processes) {
            const double level = between * normal(random);
            for (Observation& one : process) one.value = 1e6 * std::exp(level + normal(random));
          }
          const Estimate found = estimate_pooled(processes, count * kEach, quantile);
          covered += found.low <= truth && truth <= found.high ? 1 : 0;
        }
        std::cout << "quantile " << quantile << ", spread " << between << ", " << count
                  << " processes: " << covered << " of " << kRuns << "\n";
        // A few very unlike processes may all fall short of the true tail.
        EXPECT_GE(covered, (count == 8 && between == 0.6 ? 0.90 : 0.93) * kRuns);
      }
    }
  }
}

}  // namespace
}  // namespace tare::stats
