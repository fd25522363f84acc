#include "harness/measure/min_heap.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/model/labels/cells.h"
#include "reports/stats/median.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

constexpr double kMostSlowdown = 10;
constexpr double kLeastPatienceS = 2;  // So that a hiccup of the machine fails no short process.
constexpr double kHeapResolution = 1.02;
constexpr std::uint64_t kHeapGrainBytes = 4 * kKiB;
constexpr std::uint64_t kLeastHeapBytes = 64 * kKiB;

std::uint64_t in_grains(double bytes) {
  return static_cast<std::uint64_t>(bytes) / kHeapGrainBytes * kHeapGrainBytes;
}

}  // namespace

launch::Repetition search_min_heap(const PlannedCell& planned, std::uint64_t most_bytes,
                                   FunctionRef<TriedProcess(const PlannedCell&)> run) {
  PlannedCell tried = for_repetition(planned, kRepetitionsWithNoiseFloor);
  tried.set("heap", "none");
  auto [best, unlimited_s] = run(tried);
  if (best.status != results::Status::kOk) return best;
  tried.timeout_s = std::clamp(kMostSlowdown * unlimited_s,
                               std::min(kLeastPatienceS, tried.timeout_s), tried.timeout_s);

  std::uint64_t works = 0;  // 0 until one is known.
  std::uint64_t fails = 0;
  const double peak_bytes = reports::value_of(best, metrics::kPeakRssBytes).value_or(64 * kMiB);
  std::uint64_t limit = std::max(in_grains(peak_bytes), kLeastHeapBytes);
  const auto is_found = [&] {
    return works != 0 && static_cast<double>(works) <= kHeapResolution * static_cast<double>(fails);
  };
  while (!is_found() && limit != fails && limit >= kLeastHeapBytes && limit <= most_bytes) {
    tried.set("heap", std::to_string(limit));
    auto [result, seconds] = run(tried);
    if (result.status == results::Status::kOk) {
      works = limit;
      best = std::move(result);
    } else if (result.status == results::Status::kOutOfMemory || seconds >= tried.timeout_s) {
      fails = limit;
    } else {
      result.reason = fmt::format("in a heap of {}: {}", format_bytes(limit), result.reason);
      return result;
    }
    const double middle = std::sqrt(static_cast<double>(works) * static_cast<double>(fails));
    limit = works == 0   ? 2 * fails
            : fails == 0 ? in_grains(static_cast<double>(works) / 2)
                         : in_grains(middle);
  }
  if (works == 0) {
    return {.status = results::Status::kOutOfMemory,
            .reason = "no heap limit that this machine has room for was enough"};
  }
  best.metrics.push_back(
      fails != 0 ? metrics::kMinHeapBytes.of(works)
                 : metrics::kMinHeapBytes.missing(fmt::format(
                       "it finished under every limit down to {}, so it may not keep to one",
                       format_bytes(works))));
  return best;
}

std::optional<double> least_heap_bytes(const std::vector<std::size_t>& group,
                                       const std::vector<Measurements>& measured) {
  std::optional<double> least;
  for (const std::size_t cell : group) {
    std::vector<double> found;
    for (const launch::Repetition& search : measured[cell].rounds) {
      if (const auto bytes = reports::value_of(search, metrics::kMinHeapBytes)) {
        found.push_back(*bytes);
      }
    }
    if (!found.empty()) least = std::min(stats::median(found), least.value_or(HUGE_VAL));
  }
  return least;
}

}  // namespace tare::measure
