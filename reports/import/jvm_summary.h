// What a JVM's log comes to, in either of its formats.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "reports/import/pause_tally.h"
#include "runtime/base/strings.h"

namespace tare::import {

// Collectors' names, such as "jvm-g1", are of static storage.
class JvmSummary {
 public:
  // For a collector that the JVM names as it starts.
  void name_collector(std::string_view collector);
  // For one that the words of a pause give away, as in a rotated log that lacks its start.
  void infer_collector(std::string_view collector) { inferred_collector_ = collector; }
  bool knows_collector() const {
    return !named_collectors_.empty() || !inferred_collector_.empty();
  }
  void count_process() { ++processes_; }
  void add_clock_reading(std::uint64_t time_ns) { pauses_.add_clock_reading(time_ns); }

  // Each pause is counted in the log's order, with the sizes on its own lines. It may be added
  // later, with the sizes of its cycle.
  void count(LoggedPause& pause);
  void add(const LoggedPause& pause) { pauses_.add(pause); }

  // Returns what a reader must be told.
  Strings describe(results::Cell& cell) const;

 private:
  Strings named_collectors_;
  std::string_view inferred_collector_;
  PauseTally pauses_;
  std::uint64_t processes_ = 0;
  std::uint64_t counted_ = 0;
  std::uint64_t pauses_with_heap_ = 0;
  std::optional<std::uint64_t> most_used_bytes_;
};

}  // namespace tare::import
