#include "reports/model/missing.h"

#include <fmt/core.h>

#include <set>

#include "runtime/base/strings.h"

namespace tare::results {

Missing missing_from(const Results& results) {
  if (!results.missing.empty()) return results.missing;
  Missing missing;
  if (results.shard) {
    std::set<std::string_view> finished;
    for (const Cell& cell : results.cells) finished.insert(cell.name);
    for (const auto& cell : results.shard->cells) {
      if (!finished.contains(cell.name)) missing.push_back({cell.name, kNotFinished});
    }
  }
  unsigned expected = 1;
  for (const MergedShard& shard : results.merged) {
    if (shard.index > expected) missing.push_back({fmt::format("shard {}", expected), kNotMerged});
    expected = shard.index + 1;
  }
  return missing;
}

std::string describe_missing(const Results& results) {
  constexpr std::size_t kMostNamed = 4;
  const Missing missing = missing_from(results);
  if (missing.empty()) return "";
  Strings parts;
  for (const auto& [name, reason] : missing) {
    if (parts.size() < kMostNamed) parts.push_back(fmt::format("{} ({})", name, reason));
  }
  if (missing.size() > kMostNamed) {
    parts.push_back(fmt::format("and {} more", missing.size() - kMostNamed));
  }
  return fmt::format("These results are incomplete. Missing: {}. To finish them, {}.", join(parts),
                     kHowToFinish);
}

}  // namespace tare::results
