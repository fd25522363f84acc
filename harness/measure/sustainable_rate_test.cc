#include "harness/measure/sustainable_rate.h"

#include <gtest/gtest.h>

#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

// The server's top rate is a million. Above `sustained`, it ends with `if_over`, and is late.
launch::Repetition search_rate(double sustained, results::Status if_over = results::Status::kOk) {
  return search_sustainable_rate({}, [&](const PlannedCell& tried) {
    const std::optional<double> rate = parse_number(tried.settings.back().substr(5));
    if (!rate) return TriedProcess{{.metrics = {metrics::kRequestsPerSecond.of(1e6)}}};
    const bool over = *rate > sustained;
    return TriedProcess{{.status = over ? if_over : results::Status::kOk,
                         .reason = "SIGSEGV",
                         .metrics = {metrics::kLatencyP99Ns.of(over ? 1e6 : *rate)}}};
  });
}

TEST(SustainableRate, IsFoundToFivePercentWithTheLatencyAtThatRate) {
  for (const double sustained : {63'000.0, 249'999.0, 500'000.0, 990'000.0}) {
    const launch::Repetition search = search_rate(sustained);
    const std::optional<double> found =
        results::find(search.metrics, metrics::kSustainableRate)->value;
    EXPECT_LE(found, sustained);
    EXPECT_GE(found, sustained / 1.05);
    EXPECT_EQ(results::find(search.metrics, metrics::kLatencyP99Ns)->value, found);
  }
}

TEST(SustainableRate, IsNullIfNoRateWorksAndDoesNotHideACrash) {
  const launch::Repetition search = search_rate(1000);
  const Metric& rate = *results::find(search.metrics, metrics::kSustainableRate);
  EXPECT_EQ(rate.value, std::nullopt);
  EXPECT_EQ(rate.reason, "the p99 latency was over 1 ms at every rate down to 62500 a second");
  EXPECT_EQ(search_rate(1000, results::Status::kFailed).reason,
            "at 500000 requests a second: SIGSEGV");
}

}  // namespace
}  // namespace tare::measure
