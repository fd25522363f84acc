// Turns a log's pauses into metrics and a series. Its memory grows with the number of distinct
// values, and not with the length of the log.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "reports/import/log_reader.h"
#include "reports/model/results.h"
#include "runtime/base/strings.h"
#include "tare/metric_table.h"

namespace tare::import {

struct LoggedPause {
  std::optional<std::uint64_t> time_ns;  // Its start.
  std::string_view kind;                 // A string literal.
  std::uint64_t duration_ns = 0;
  std::optional<std::uint64_t> live_bytes;  // The heap in use after its cycle.
  std::optional<std::uint64_t> used_bytes;  // The heap in use before it.
  std::optional<std::uint64_t> committed_bytes;
  std::uint64_t order = 0;  // Its place among the log's pauses. PauseTally sets it.
  // If false, `time_ns` is a date or the like, and the series counts from the log's earliest time.
  bool time_is_uptime = true;
};

// Exact percentiles, from a count of each value. Logs round their figures, so few are distinct.
class ValueCounts {
 public:
  void add(std::uint64_t value) {
    ++counts_[value];
    ++total_;
  }
  std::uint64_t total() const { return total_; }
  // By nearest rank, as for measured pauses.
  std::optional<double> percentile(std::uint64_t per_mille) const;
  // A figure for that percentile, with its count of observations. `with_bounds` is as in
  // LogOptions.
  Metric metric(const MetricInfo& info, std::uint64_t per_mille, bool with_bounds) const;
  // Rows of a value and the share of the values up to it, for pooling. The values are rounded up by
  // at most 1/32.
  Series quantiles(std::string name, std::string column) const;

 private:
  std::vector<std::pair<std::uint64_t, std::uint64_t>> sorted() const;
  std::optional<double> at_rank(std::uint64_t rank) const;

  std::unordered_map<std::uint64_t, std::uint64_t> counts_;
  std::uint64_t total_ = 0;
};

class PauseTally {
 public:
  // The metrics always cover every pause, but the series of a longer log than this is thinned in
  // two ways. Duration and live bytes are divided into a logarithmic grid, and each square keeps
  // its longest pause. The log is also cut into 1024 to 2048 equal stretches, and each keeps its
  // longest.
  static constexpr std::size_t kMostWholeSeries = 50'000;
  static constexpr std::size_t kMostStretches = 2048;

  explicit PauseTally(const LogOptions& options) : options_(options) {}

  void add(LoggedPause pause) {
    begin(pause);
    complete(pause);
  }
  // add() in two steps, for a pause that gets its heap sizes from later lines. Call begin() in the
  // log's order, when the pause has only the sizes from its own lines.
  void begin(LoggedPause& pause) {
    pause.order = begun_++;
    most_used_bytes_ = std::max(most_used_bytes_, pause.used_bytes);
  }
  void complete(const LoggedPause& pause);
  // For a time that the runtime held one thread outside any pause.
  void add_stall(std::uint64_t duration_ns) {
    holds_.add(duration_ns);
    stalled_ns_ += static_cast<double>(duration_ns);
  }
  // Notes a time that is not an uptime. The series counts from the earliest of those.
  void add_clock_reading(std::uint64_t time_ns) { earliest_ns_ = std::min(earliest_ns_, time_ns); }
  std::uint64_t count() const { return durations_.total(); }
  // `live_note` says what the runtime means by the heap after a cycle.
  void describe(
      results::Cell& cell,
      std::string_view live_note =
          "the heap in use after a collection, which includes garbage that it left") const;

 private:
  void keep_if_longest(const LoggedPause& pause);
  void add_to_stretch(const LoggedPause& pause);
  Series series() const;

  LogOptions options_;
  ValueCounts durations_;
  ValueCounts holds_;  // Pauses and stalls.
  ValueCounts live_sizes_;
  double total_ns_ = 0;
  double stalled_ns_ = 0;
  std::uint64_t begun_ = 0;
  std::optional<std::uint64_t> most_used_bytes_;
  std::uint64_t earliest_ns_ = UINT64_MAX;
  std::vector<LoggedPause> whole_;  // Emptied into `squares_` once it is full.
  std::unordered_map<std::uint64_t, LoggedPause> squares_;
  std::vector<LoggedPause> stretches_;  // The longest pause of each.
  std::uint64_t pauses_in_stretch_ = 1;
};

// A metric with one sample that the runtime reported. Without a value, it has `reason`.
Metric reported_metric(const MetricInfo& info, std::optional<double> value,
                       std::string reason = "the log has no pause");

// A notice if the log holds more than one process.
Strings notice_of_processes(std::uint64_t processes);

}  // namespace tare::import
