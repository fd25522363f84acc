#include "tracers/sinks/hit_counts.h"

#include <numeric>

namespace tare {

Metric count_metric(std::string name, std::uint64_t count) {
  return {std::move(name), static_cast<double>(count), "count", Better::kNeither};
}

std::uint64_t total_of(const HitCounts& counts) noexcept {
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

Metric hits_metric(const HitCounts& counts) { return count_metric("probe_hits", total_of(counts)); }

Series hits_series(const HitCounts& counts) {
  Series table{.name = "probe_hits", .columns = {"probe", "hits"}};
  for (std::size_t index = 0; index < counts.size(); ++index) {
    table.rows.push_back({std::string(kProbeNames[index]), static_cast<double>(counts[index])});
  }
  return table;
}

}  // namespace tare
