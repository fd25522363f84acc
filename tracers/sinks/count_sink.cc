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

HitCounts CountSink::counts() const noexcept {
  HitCounts all{};
  for (std::size_t index = 0; index < all.size(); ++index) {
    all[index] = hits(static_cast<Probe>(index));
  }
  return all;
}

void CountSink::report(std::vector<Metric>& metrics) const {
  metrics.push_back(hits_metric(counts()));
}

void CountSink::report(std::vector<Series>& series) const {
  series.push_back(hits_series(counts()));
}

}  // namespace tare
