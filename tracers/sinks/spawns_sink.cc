#include "tracers/sinks/spawns_sink.h"

#include <algorithm>
#include <limits>

#include "tare/metric_table.h"

namespace tare {

std::vector<Parameter> SpawnsSink::parameters() {
  return {{"parent", "only what the task of this number spawns, or any", "any"}};
}

SpawnsSink::SpawnsSink(const Settings& settings) {
  if (settings.text("parent") == "any") return;
  only_parent_ =
      static_cast<TaskId>(settings.count("parent", 0, std::numeric_limits<TaskId>::max()));
}

void SpawnsSink::on_probe(const ProbeHit& hit) noexcept {
  if (hit.probe != Probe::rt__new__task) return;
  const auto parent = static_cast<TaskId>(hit.arguments[0]);
  if (only_parent_ && parent != *only_parent_) return;
  const std::lock_guard lock(mutex_);
  ++spawns_;
  ++children_of_[parent];
  if (listed_.size() < kMostListed) listed_.emplace_back(parent, hit.arguments[1]);
}

void SpawnsSink::report(std::vector<Metric>& metrics) const {
  metrics.push_back(metrics::kSpawnCount.of(spawns_));
  metrics.push_back(metrics::kSpawnParents.of(children_of_.size()));
  metrics.push_back(metrics::kSpawnsUnlisted.of(spawns_ - listed_.size()));
}

void SpawnsSink::report(std::vector<Series>& series) const {
  std::vector<std::pair<TaskId, std::uint64_t>> busiest(children_of_.begin(), children_of_.end());
  std::sort(busiest.begin(), busiest.end(), [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  });
  busiest.resize(std::min(busiest.size(), kMostListed));
  Series parents{.name = "parents", .columns = {"parent", "children"}};
  for (const auto& [parent, children] : busiest) {
    parents.rows.push_back({static_cast<double>(parent), static_cast<double>(children)});
  }
  Series spawns{.name = "spawns", .columns = {"parent", "child"}};
  for (const auto& [parent, child] : listed_) {
    spawns.rows.push_back({static_cast<double>(parent), static_cast<double>(child)});
  }
  series.push_back(std::move(parents));
  series.push_back(std::move(spawns));
}

}  // namespace tare
