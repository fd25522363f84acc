#include "harness/measure/sustainable_rate.h"

#include <fmt/core.h>

#include <cmath>

#include "reports/model/labels/cells.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

constexpr double kLongestP99Ns = 1e6;
constexpr double kRateResolution = 1.05;
// Each halving doubles the length of a process.
constexpr int kMostHalvings = 4;

}  // namespace

launch::Repetition search_sustainable_rate(const PlannedCell& planned,
                                           FunctionRef<TriedProcess(const PlannedCell&)> run) {
  PlannedCell tried = for_repetition(planned, kRepetitionsWithNoiseFloor);
  tried.set("rate", "max");
  launch::Repetition best = run(tried).result;
  if (best.status != results::Status::kOk) return best;
  const std::optional<double> top = reports::value_of(best, metrics::kRequestsPerSecond);
  if (!top) {
    return {.status = results::Status::kFailed,
            .reason = "rate=sustainable needs a workload that answers requests, as server does"};
  }

  double works = 0;  // 0 until one is known.
  double fails = *top;
  for (int halvings = 0;
       works == 0 ? ++halvings <= kMostHalvings : fails > kRateResolution * works;) {
    const double rate = std::ceil(works == 0 ? fails / 2 : std::sqrt(works * fails));
    if (rate >= fails) break;
    tried.set("rate", fmt::format("{:.0f}", rate));
    launch::Repetition result = run(tried).result;
    if (result.status != results::Status::kOk) {
      result.reason = fmt::format("at {:.0f} requests a second: {}", rate, result.reason);
      return result;
    }
    const bool on_time =
        reports::value_of(result, metrics::kLatencyP99Ns).value_or(HUGE_VAL) < kLongestP99Ns;
    if (on_time || works == 0) best = std::move(result);
    (on_time ? works : fails) = rate;
  }
  best.metrics.push_back(
      works != 0
          ? metrics::kSustainableRate.of(works)
          : metrics::kSustainableRate.missing(fmt::format(
                "the p99 latency was over 1 ms at every rate down to {:.0f} a second", fails)));
  return best;
}

}  // namespace tare::measure
