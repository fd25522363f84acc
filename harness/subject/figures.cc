#include "harness/subject/figures.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <numeric>
#include <string>

#include "runtime/base/percentile.h"
#include "runtime/base/units.h"

namespace tare::subject {
namespace {

double real(std::uint64_t value) { return static_cast<double>(value); }

Metric with_ratio(Metric metric, std::uint64_t amount, std::uint64_t per, const char* why_none) {
  if (per != 0) {
    metric.value = real(amount) / real(per);
  } else {
    metric.reason = why_none;
  }
  return metric;
}

Metric with_percentile(Metric metric, std::vector<std::uint64_t>& values, std::size_t per_mille) {
  if (!values.empty()) {
    metric.value = real(percentile(values, per_mille));
    metric.count = values.size();
  } else {
    metric.reason = "no pause in the timed region";
  }
  return metric;
}

Series pause_series(const std::vector<PauseRecord>& pauses, std::uint64_t start_ns) {
  Series series{.name = "pauses",
                .columns = {"time_ns", "kind", "duration_ns", "safepoint_ns", "late_task",
                            "live_bytes", "used_bytes", "committed_bytes"}};
  for (const PauseRecord& pause : pauses) {
    series.rows.push_back({real(pause.start_ns - start_ns), std::string(pause.kind),
                           real(pause.duration_ns), real(pause.safepoint_ns), real(pause.late_task),
                           real(pause.heap.live_bytes), real(pause.heap.used_bytes),
                           real(pause.heap.committed_bytes)});
  }
  return series;
}

}  // namespace

void add_work_figures(const TimedWork& work, Trial& trial) {
  trial.add_metric(time_metric("wall_ns", real(work.wall_ns)));
  trial.add_metric(time_metric("cpu_ns", real(work.cpu_ns)));
  trial.add_metric({"operations", real(work.operations), "count", Better::kNeither});
  trial.add_metric(with_ratio(time_metric("ns_per_operation", {}), work.wall_ns, work.operations,
                              "the workload did no operation"));
  trial.add_metric({"events_emitted", real(work.events), "count", Better::kNeither});
}

void add_trace_figures(const TraceTotals& totals, std::uint64_t readable_events,
                       std::uint64_t budget_bytes, Trial& trial) {
  trial.add_metric(with_ratio({.name = "bytes_per_event", .unit = "bytes"}, totals.occupied_bytes,
                              readable_events, "no event could be read back"));
  trial.add_metric({"events_lost", real(totals.lost_events), "count"});
  trial.add_metric({"budget_used_ratio", real(totals.occupied_bytes) / real(budget_bytes), "ratio",
                    Better::kHigher});
}

void add_pause_figures(std::vector<PauseRecord> pauses, std::uint64_t start_ns,
                       std::uint64_t stop_ns, Trial& trial) {
  const bool reported = std::ranges::any_of(pauses, &PauseRecord::reported);
  const auto timed = [&](std::string name, std::optional<double> ns) {
    return Metric{std::move(name), ns, "ns", Better::kLower,
                  reported ? Source::kReported : Source::kClock};
  };
  std::erase_if(pauses, [&](const PauseRecord& pause) {
    return pause.start_ns < start_ns || pause.start_ns > stop_ns;
  });
  std::vector<std::uint64_t> durations;
  std::vector<std::uint64_t> safepoints;
  std::vector<std::uint64_t> live_sizes;
  for (const PauseRecord& pause : pauses) {
    durations.push_back(pause.duration_ns);
    safepoints.push_back(pause.safepoint_ns);
    live_sizes.push_back(pause.heap.live_bytes);
  }
  const auto total_ns = std::accumulate(durations.begin(), durations.end(), std::uint64_t{0});
  trial.add_metric({"pause_count", real(pauses.size()), "count", Better::kNeither,
                    reported ? Source::kReported : Source::kSoftware});
  trial.add_metric(with_percentile(timed("pause_p50_ns", {}), durations, 500));
  trial.add_metric(with_percentile(timed("pause_p99_ns", {}), durations, 990));
  trial.add_metric(with_percentile(timed("pause_max_ns", {}), durations, 1000));
  trial.add_metric(timed("pause_total_ns", real(total_ns)));
  trial.add_metric(with_percentile(timed("safepoint_p50_ns", {}), safepoints, 500));
  trial.add_metric(with_percentile(timed("safepoint_p99_ns", {}), safepoints, 990));
  trial.add_metric(with_percentile(timed("safepoint_max_ns", {}), safepoints, 1000));
  trial.add_metric(with_percentile({"live_bytes", {}, "bytes", Better::kNeither, Source::kReported},
                                   live_sizes, 500));
  if (!pauses.empty()) trial.add_series(pause_series(pauses, start_ns));
}

// getrusage would do, but its peak starts at that of the process that forked this one.
Metric peak_rss() {
  Metric metric{.name = "peak_rss_bytes", .unit = "bytes"};
  std::ifstream status("/proc/self/status");
  if (!status) {
    metric.reason = std::string("/proc/self/status can't be opened: ") + std::strerror(errno);
    return metric;
  }
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmHWM:")) metric.value = real(std::stoull(line.substr(6)) * kKiB);
  }
  if (!metric.value) metric.reason = "/proc/self/status has no VmHWM";
  return metric;
}

}  // namespace tare::subject
