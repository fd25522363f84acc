// The figures and the collector of a JVM's log, for the readers of both its formats.
#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#include "reports/import/pause_tally.h"
#include "runtime/base/strings.h"

namespace tare::import {

// Collectors' names, such as "jvm-g1", must be string literals.
class JvmSummary {
 public:
  explicit JvmSummary(const LogOptions& options) : pauses_(options) {}

  // For a collector that the JVM names as it starts.
  void name_collector(std::string_view collector);
  // For a collector that only the words of a pause reveal, as in a rotated log.
  void infer_collector(std::string_view collector) { inferred_collector_ = collector; }
  bool knows_collector() const {
    return !named_collectors_.empty() || !inferred_collector_.empty();
  }
  bool has_pauses() const { return pauses_.count() > 0; }
  void count_process() { ++processes_; }
  void add_clock_reading(std::uint64_t time_ns) { pauses_.add_clock_reading(time_ns); }

  // As in PauseTally.
  void begin(LoggedPause& pause);
  void complete(const LoggedPause& pause) { pauses_.complete(pause); }
  void add_stall(std::uint64_t duration_ns);
  // For a line of gc+stats, which alone has Shenandoah's stalls.
  void note_statistics() { has_statistics_ = true; }

  // For a limit that the JVM states as it starts.
  void state_heap_limit(std::uint64_t bytes) { heap_limit_bytes_ = bytes; }
  // For a size that ZGC gives both in whole MiB and as a whole percentage of the limit.
  void infer_heap_limit(std::uint64_t bytes, std::uint64_t percent);

  // Returns notices for the user.
  Strings describe(results::Cell& cell) const;

 private:
  Strings describe_collector(results::Cell& cell) const;
  void describe_heap_limit(results::Cell& cell) const;

  Strings named_collectors_;
  std::string_view inferred_collector_;
  PauseTally pauses_;
  std::uint64_t processes_ = 0;
  std::uint64_t pauses_with_heap_ = 0;
  bool has_statistics_ = false;
  std::uint64_t stalls_ = 0;
  std::uint64_t longest_stall_ns_ = 0;
  std::optional<std::uint64_t> heap_limit_bytes_;
  double least_limit_bytes_ = 0;
  double most_limit_bytes_ = HUGE_VAL;
};

}  // namespace tare::import
