// Who spawned whom. spawns.bt is its twin.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/base/task_id.h"
#include "tare/probe_sink.h"

namespace tare {

class SpawnsSink {
 public:
  static constexpr std::string_view kSummary = "who spawned whom: see `tare probe spawns`";
  // Most workloads spawn their tasks before the timed region.
  static constexpr bool kWholeRun = true;
  // Later spawns are counted, but not listed.
  static constexpr std::size_t kMostListed = 200'000;

  static std::vector<Parameter> parameters();

  explicit SpawnsSink(const Settings& settings);

  void on_probe(const ProbeHit& hit) noexcept;

  void report(std::vector<Metric>& metrics) const;
  // parents, with the most children first, and spawns, in the order that they happened.
  void report(std::vector<Series>& series) const;

 private:
  std::optional<TaskId> only_parent_;
  std::mutex mutex_;  // Guards the rest.
  std::uint64_t spawns_ = 0;
  std::map<TaskId, std::uint64_t> children_of_;
  std::vector<std::pair<TaskId, TaskId>> listed_;
};

}  // namespace tare
