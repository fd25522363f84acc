#include "tracers/sinks/count_sink.h"

#include <sched.h>

namespace tare {

void CountSink::on_probe(const ProbeHit& hit) noexcept {
  Shard& shard = shards_[static_cast<unsigned>(sched_getcpu()) % shards_.size()];
  shard.hits[static_cast<std::size_t>(hit.probe)].fetch_add(1, std::memory_order_relaxed);
}

std::uint64_t CountSink::hits(Probe probe) const noexcept {
  std::uint64_t total = 0;
  for (const Shard& shard : shards_) {
    total += shard.hits[static_cast<std::size_t>(probe)].load(std::memory_order_relaxed);
  }
  return total;
}

void CountSink::report(std::vector<Metric>& metrics) const {
  std::uint64_t total = 0;
  for (std::size_t index = 0; index < kProbeNames.size(); ++index) {
    total += hits(static_cast<Probe>(index));
  }
  metrics.push_back({"probe_hits", static_cast<double>(total), "count", Better::kNeither});
}

void CountSink::report(std::vector<Series>& series) const {
  Series& table = series.emplace_back(Series{.name = "probe_hits", .columns = {"probe", "hits"}});
  for (std::size_t index = 0; index < kProbeNames.size(); ++index) {
    table.rows.push_back(
        {std::string(kProbeNames[index]), static_cast<double>(hits(static_cast<Probe>(index)))});
  }
}

}  // namespace tare
