#include "harness/measure/full_length.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "reports/model/labels/cells.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

// The machine may be slow for a while, so the fastest long run is set against the slowest short
// one.
constexpr int kLengthAttempts = 5;
constexpr double kMostCostAtFullLength = 1.05;

double unit_cost_ns(const results::Cell& run) {
  return reports::value_of(run, metrics::kNsPerEvent)
      .value_or(reports::value_of(run, metrics::kNsPerOperation).value_or(0));
}

}  // namespace

std::string what_short_runs_miss(const PlannedCell& shortened,
                                 FunctionRef<results::Cell(const PlannedCell&)> run) {
  const PlannedCell quiet = for_repetition(shortened, kRepetitionsWithNoiseFloor);
  double slowest_short_ns = 0;
  double fastest_long_ns = std::numeric_limits<double>::infinity();
  for (int attempt = 0; attempt < kLengthAttempts; ++attempt) {
    const results::Cell brief = run(quiet);
    if (brief.status != results::Status::kOk) return {};  // Its first round will show that.
    const results::Cell full = run(at_full_length(quiet));
    if (full.status != results::Status::kOk) return "it fails";
    for (const Metric& metric : full.metrics) {
      if (metrics::counts_failures(metric.name) && metric.value > 0.0 &&
          reports::value_of(brief, metric.name) == 0.0) {
        return fmt::format("its {} is above 0", metric.name);
      }
    }
    slowest_short_ns = std::max(slowest_short_ns, unit_cost_ns(brief));
    fastest_long_ns = std::min(fastest_long_ns, unit_cost_ns(full));
    if (fastest_long_ns <= kMostCostAtFullLength * slowest_short_ns) return {};
  }
  return fmt::format("each operation takes {:.0f}% longer",
                     100 * (fastest_long_ns / slowest_short_ns - 1));
}

}  // namespace tare::measure
