// What is kept of a log's pauses. Its size depends on how many values differ, not on the log's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "reports/model/results.h"
#include "runtime/base/strings.h"

namespace tare::import {

struct LoggedPause {
  std::optional<std::uint64_t> time_ns;  // Its start.
  std::string_view kind;                 // Of static storage.
  std::uint64_t duration_ns = 0;
  std::optional<std::uint64_t> live_bytes;  // After its cycle.
  std::optional<std::uint64_t> used_bytes;  // Before.
  std::optional<std::uint64_t> committed_bytes;
  std::uint64_t order = 0;  // How many came before it in the log.
  // If not, `time_ns` is a clock's reading, and the series counts it from the log's earliest.
  bool time_is_uptime = true;
};

// Exact percentiles, from a count of each value. Logs round their figures, so few differ.
class ValueCounts {
 public:
  void add(std::uint64_t value) {
    ++counts_[value];
    ++total_;
  }
  std::uint64_t total() const { return total_; }
  // By nearest rank, as for measured pauses.
  std::optional<double> percentile(std::uint64_t per_mille) const;

 private:
  std::unordered_map<std::uint64_t, std::uint64_t> counts_;
  std::uint64_t total_ = 0;
};

class PauseTally {
 public:
  // Past this many, the series has only the longest pause in each square of a logarithmic grid of
  // duration and live bytes, and in each of so many equal stretches of the log, or of half as many.
  // The metrics are always of all.
  static constexpr std::size_t kMostWholeSeries = 50'000;
  static constexpr std::size_t kMostStretches = 2048;

  void add(const LoggedPause& pause);
  // For a line that is no pause, and whose time is not an uptime.
  void add_clock_reading(std::uint64_t time_ns) { earliest_ns_ = std::min(earliest_ns_, time_ns); }
  std::uint64_t count() const { return durations_.total(); }
  // `live_note` says what the runtime means by the heap after a cycle.
  void describe(results::Cell& cell, const std::string& live_note) const;

 private:
  void keep_if_longest(const LoggedPause& pause);
  void add_to_stretch(const LoggedPause& pause);
  results::Series series() const;

  ValueCounts durations_;
  ValueCounts live_sizes_;
  double total_ns_ = 0;
  std::uint64_t earliest_ns_ = UINT64_MAX;
  std::vector<LoggedPause> whole_;  // Emptied into `squares_` once it is full.
  std::unordered_map<std::uint64_t, LoggedPause> squares_;
  std::vector<LoggedPause> stretches_;  // The longest of each.
  std::uint64_t pauses_in_stretch_ = 1;
};

// One sample of the runtime's own word, or null with `reason`.
results::Metric reported_metric(std::string name, std::optional<double> value, std::string unit,
                                std::string reason = {});

// What a reader must be told of a log that so many processes wrote: nothing if it was one.
Strings notice_of_processes(std::uint64_t processes);

}  // namespace tare::import
