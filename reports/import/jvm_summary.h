// The figures and the collector of a JVM's log, for the readers of both its formats.
#pragma once

#include <cstdint>
#include <string_view>

#include "reports/import/pause_tally.h"
#include "runtime/base/strings.h"

namespace tare::import {

// Collectors' names, such as "jvm-g1", must be string literals.
class JvmSummary {
 public:
  // For a collector that the JVM names as it starts.
  void name_collector(std::string_view collector);
  // For a collector that only the words of a pause reveal, as in a rotated log.
  void infer_collector(std::string_view collector) { inferred_collector_ = collector; }
  bool knows_collector() const {
    return !named_collectors_.empty() || !inferred_collector_.empty();
  }
  void count_process() { ++processes_; }
  void add_clock_reading(std::uint64_t time_ns) { pauses_.add_clock_reading(time_ns); }

  // As in PauseTally.
  void begin(LoggedPause& pause);
  void complete(const LoggedPause& pause) { pauses_.complete(pause); }

  // Returns notices for the user.
  Strings describe(results::Cell& cell) const;

 private:
  Strings named_collectors_;
  std::string_view inferred_collector_;
  PauseTally pauses_;
  std::uint64_t processes_ = 0;
  std::uint64_t pauses_with_heap_ = 0;
};

}  // namespace tare::import
