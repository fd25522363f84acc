#include "tracers/sinks/safepoint_sink.h"

#include <algorithm>
#include <bit>
#include <map>

#include "runtime/base/percentile.h"
#include "tare/metric_table.h"

namespace tare {

void SafepointSink::on_probe(const ProbeHit& hit) noexcept {
  if (hit.probe != Probe::gc__pause__stopped) return;
  const std::lock_guard lock(mutex_);
  waits_.push_back({hit.arguments[0], static_cast<TaskId>(hit.arguments[1])});
}

void SafepointSink::report(std::vector<Metric>& metrics) const {
  metrics.push_back(metrics::kSafepointCount.of(waits_.size()));
  std::vector<std::uint64_t> times;
  times.reserve(waits_.size());
  for (const Wait& wait : waits_) times.push_back(wait.ns);
  for (const auto& [row, per_mille] : {std::pair(metrics::kSafepointP50Ns, 500U),
                                       {metrics::kSafepointP99Ns, 990U},
                                       {metrics::kSafepointMaxNs, 1000U}}) {
    metrics.push_back(times.empty() ? row.missing("no pause in the timed region")
                                    : row.of(percentile(times, per_mille)));
    metrics.back().count = times.size();
  }
}

void SafepointSink::report(std::vector<Series>& series) const {
  series.push_back(histogram());
  series.push_back(late_tasks());
}

Series SafepointSink::histogram() const {
  Series table{.name = "safepoint_histogram", .columns = {"from_ns", "below_ns", "pauses"}};
  std::map<std::uint64_t, double> pauses;  // By the bucket's end, in microseconds.
  for (const Wait& wait : waits_) ++pauses[std::bit_ceil(wait.ns / 1000 + 1)];
  if (pauses.empty()) return table;
  const std::uint64_t last_us = pauses.rbegin()->first;
  for (std::uint64_t below_us = pauses.begin()->first; below_us <= last_us; below_us *= 2) {
    const std::uint64_t from_us = below_us / 2;
    table.rows.push_back({static_cast<double>(from_us * 1000), static_cast<double>(below_us * 1000),
                          pauses[below_us]});
  }
  return table;
}

Series SafepointSink::late_tasks() const {
  struct Lateness {
    double pauses = 0;
    double total_ns = 0;
    double max_ns = 0;
  };
  std::map<TaskId, Lateness> by_task;
  for (const Wait& wait : waits_) {
    Lateness& late = by_task[wait.late_task];
    ++late.pauses;
    late.total_ns += static_cast<double>(wait.ns);
    late.max_ns = std::max(late.max_ns, static_cast<double>(wait.ns));
  }
  Series table{.name = "late_tasks", .columns = {"task", "pauses", "total_ns", "max_ns"}};
  for (const auto& [task, late] : by_task) {
    table.rows.push_back({static_cast<double>(task), late.pauses, late.total_ns, late.max_ns});
  }
  std::sort(table.rows.begin(), table.rows.end(),
            [](const auto& a, const auto& b) { return a.back() > b.back(); });
  return table;
}

}  // namespace tare
