#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/base/task_id.h"

namespace tare {

struct HeapUsage {
  std::uint64_t live_bytes = 0;       // What the last full marking found reachable.
  std::uint64_t used_bytes = 0;       // Allocated and not yet known to be dead.
  std::uint64_t committed_bytes = 0;  // Taken from the system and not given back.
};

struct PauseRecord {
  std::string_view kind;           // Such as "mark-start". It has static storage.
  std::uint64_t start_ns = 0;      // monotonic_ns() at the request to stop.
  std::uint64_t duration_ns = 0;   // From the request until the mutators are released.
  std::uint64_t safepoint_ns = 0;  // The part of that spent waiting for them to stop.
  TaskId late_task = kNoTask;  // The task that was last to stop, if the pause had to wait for any.
  HeapUsage heap;
  bool reported = false;  // Timed by the collector itself: see World::report_pause.
};

}  // namespace tare
