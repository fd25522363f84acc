#include "tracers/sinks/hit_counts.h"

#include <numeric>

#include "tare/metric_table.h"

namespace tare {

std::uint64_t total_of(const HitCounts& counts) noexcept {
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

Metric hits_metric(const HitCounts& counts) { return metrics::kProbeHits.of(total_of(counts)); }

Series hits_series(const HitCounts& counts) {
  Series table{.name = "probe_hits", .columns = {"probe", "hits"}};
  for (std::size_t index = 0; index < counts.size(); ++index) {
    table.rows.push_back({std::string(kProbeNames[index]), static_cast<double>(counts[index])});
  }
  return table;
}

}  // namespace tare
