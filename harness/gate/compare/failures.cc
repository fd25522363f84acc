#include "harness/gate/compare/failures.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "harness/gate/compare/drift.h"

namespace tare::gate {
namespace {

bool repeats_its_count(const std::vector<double>& counts) {
  return counts.size() >= 2 && std::ranges::min(counts) == std::ranges::max(counts);
}

double mean_count(const std::vector<double>& counts) {
  return std::accumulate(counts.begin(), counts.end(), 0.0) / static_cast<double>(counts.size());
}

}  // namespace

bool is_exact_change(const std::vector<double>& before, const std::vector<double>& after) {
  return std::ranges::max(before) <= 0 || std::ranges::max(after) <= 0 || before == after ||
         (repeats_its_count(before) && repeats_its_count(after));
}

void bound_failures(Row& row, const std::vector<double>& before, const std::vector<double>& after,
                    double drift) {
  const auto [old_least, old_worst] = std::ranges::minmax(before);
  const auto [new_least, new_worst] = std::ranges::minmax(after);
  if (new_least != new_worst) {
    row.notes.push_back(fmt::format(
        "the worst repetition: {} of NEW's {} had any",
        std::ranges::count_if(after, [](double count) { return count > 0; }), after.size()));
  }
  Bounds now{new_worst, new_worst, new_worst};
  if (is_exact_change(before, after)) {
    row.kind = Kind::kExact;
    drift = 1;
  } else {
    // NEW's worst may be as far above its usual count as OLD's was.
    const double usual_share =
        before.size() < kFewestRepetitions ? 1 / kAssumedSwing : old_least / old_worst;
    now.low = std::max(new_least, new_worst * usual_share);
    // If NEW fails more often than OLD, it must not pass, even if its worst count is no higher.
    now.high = std::max(new_worst, old_worst * mean_count(after) / mean_count(before));
  }
  row.estimate = unpaired_bounds(row, {old_worst, old_worst, old_worst}, now, 1, drift);
}

}  // namespace tare::gate
