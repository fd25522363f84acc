#include "reports/stats/median.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "runtime/base/random.h"

namespace tare::stats {
namespace {

TEST(Median, OneSampleHasNoInterval) {
  const Estimate estimate = estimate_median({7});
  EXPECT_EQ(estimate.value, 7);
  EXPECT_FALSE(estimate.low || estimate.high);
}

TEST(Median, FewSamplesGiveTheirRangeAndItsConfidence) {
  const Estimate estimate = estimate_median({9, 1, 4, 2});
  EXPECT_EQ(estimate.value, 3);
  EXPECT_EQ(estimate.low, 1);
  EXPECT_EQ(estimate.high, 9);
  EXPECT_EQ(interval_confidence(2), 0.5);
  EXPECT_EQ(interval_confidence(3), 0.75);
  EXPECT_EQ(interval_confidence(5), 0.9375);
  EXPECT_EQ(interval_confidence(6), 0.96875);
}

TEST(Median, TheRanksAreThoseOfTheSignTest) {
  const std::pair<std::size_t, double> ranks[] = {{6, 1},  {8, 1},    {9, 2},     {12, 3},
                                                  {20, 6}, {100, 40}, {2000, 956}};
  for (const auto& [count, rank] : ranks) {
    std::vector<double> samples(count);
    std::iota(samples.rbegin(), samples.rend(), 1);
    const Estimate estimate = estimate_median(samples);
    EXPECT_EQ(estimate.low, rank) << count;
    EXPECT_EQ(estimate.high, static_cast<double>(count) + 1 - rank) << count;
  }
}

TEST(Median, TheIntervalCoversASkewedDistributionAsOftenAsItClaims) {
  constexpr int kTrials = 20'000;
  Random random(1);
  for (const std::size_t count : {3, 6, 10, 25}) {
    double covered = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      std::vector<double> samples(count);
      for (double& sample : samples) sample = 1e9 / (1 + random.below(1'000'000'000));
      const Estimate estimate = estimate_median(samples);
      if (estimate.low <= 2.0 && estimate.high >= 2.0) ++covered;
    }
    EXPECT_NEAR(covered / kTrials, interval_confidence(count), 0.01) << count;
  }
}

}  // namespace
}  // namespace tare::stats
