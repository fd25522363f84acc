#include "harness/measure/min_heap.h"

#include <gtest/gtest.h>

#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

using results::Status;

// A process takes a second, and ends with `if_short` under a limit below `needed_bytes`.
launch::Repetition search_for(std::uint64_t needed_bytes, Status if_short = Status::kOutOfMemory,
                              double seconds_if_short = 1) {
  return search_min_heap({.timeout_s = 600}, kGiB, [&](const PlannedCell& tried) {
    std::uint64_t limit = UINT64_MAX;
    for (const std::string& setting : tried.settings) {
      if (setting.starts_with("heap=")) limit = parse_bytes(setting.substr(5)).value_or(limit);
    }
    if (limit < needed_bytes) {
      return TriedProcess{{.status = if_short, .reason = "SIGSEGV"},
                          std::min(seconds_if_short, tried.timeout_s)};
    }
    return TriedProcess{{.metrics = {metrics::kPeakRssBytes.of(40 * kMiB)}}, 1};
  });
}

std::optional<double> heap_found(const launch::Repetition& search) {
  return results::find(search.metrics, metrics::kMinHeapBytes)->value;
}

TEST(MinHeap, IsFoundToTwoPercentFromEitherSide) {
  for (const std::uint64_t needed : {300 * kKiB, 7 * kMiB, 40 * kMiB, 41 * kMiB, 600 * kMiB}) {
    const std::optional<double> found = heap_found(search_for(needed));
    EXPECT_GE(found, needed);
    EXPECT_LE(found, 1.02 * needed);
  }
}

TEST(MinHeap, CountsATenfoldSlowdownAsTooSmall) {
  EXPECT_EQ(heap_found(search_for(7 * kMiB, Status::kFailed, 11)),
            heap_found(search_for(7 * kMiB)));
}

TEST(MinHeap, DoesNotMistakeACrashForALackOfMemory) {
  const launch::Repetition search = search_for(30 * kMiB, Status::kFailed);
  EXPECT_EQ(search.status, Status::kFailed);
  EXPECT_EQ(search.reason, "in a heap of 20 MiB: SIGSEGV");
}

TEST(MinHeap, IsNullIfEveryLimitWorksAndFailsIfNoneDoes) {
  EXPECT_EQ(heap_found(search_for(0)), std::nullopt);
  EXPECT_EQ(search_for(2 * kGiB).status, Status::kOutOfMemory);
}

}  // namespace
}  // namespace tare::measure
