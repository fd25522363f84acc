// How long each pause waited for the mutators to stop, and for which task. safepoint.bt is its
// twin.
#pragma once

#include <mutex>
#include <vector>

#include "runtime/base/task_id.h"
#include "tare/probe_sink.h"

namespace tare {

class SafepointSink {
 public:
  static constexpr std::string_view kSummary =
      "time to safepoint, and the late tasks: see `tare probe safepoint`";

  explicit SafepointSink(const Settings& /*settings*/) {}

  void on_probe(const ProbeHit& hit) noexcept;

  void report(std::vector<Metric>& metrics) const;
  // safepoint_histogram, in bpftrace's buckets of microseconds, and late_tasks, worst first.
  void report(std::vector<Series>& series) const;

 private:
  struct Wait {
    std::uint64_t ns;
    TaskId late_task;
  };

  Series histogram() const;
  Series late_tasks() const;

  std::mutex mutex_;  // A process may have several worlds.
  std::vector<Wait> waits_;
};

}  // namespace tare
