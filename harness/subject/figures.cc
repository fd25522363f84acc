#include "harness/subject/figures.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "runtime/base/kernel_files.h"
#include "runtime/base/percentile.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::subject {
namespace {

double real(std::uint64_t value) { return static_cast<double>(value); }

Metric ratio(const MetricInfo& row, std::uint64_t amount, std::uint64_t per, const char* why_none) {
  return per != 0 ? row.of(real(amount) / real(per)) : row.missing(why_none);
}

Metric pause_percentile(const MetricInfo& row, std::vector<std::uint64_t>& values,
                        std::size_t per_mille) {
  if (values.empty()) return row.missing("no pause in the timed region");
  Metric metric = row.of(percentile(values, per_mille));
  metric.count = values.size();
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
  trial.add_metric(metrics::kWallNs.of(work.wall_ns));
  trial.add_metric(metrics::kCpuNs.of(work.cpu_ns));
  trial.add_metric(metrics::kOperations.of(work.operations));
  trial.add_metric(ratio(metrics::kNsPerOperation, work.wall_ns, work.operations,
                         "the workload did no operation"));
  trial.add_metric(metrics::kEventsEmitted.of(work.events));
}

void add_trace_figures(const TraceTotals& totals, std::uint64_t readable_events,
                       std::uint64_t budget_bytes, Trial& trial) {
  trial.add_metric(ratio(metrics::kBytesPerEvent, totals.occupied_bytes, readable_events,
                         "no event could be read back"));
  trial.add_metric(metrics::kEventsLost.of(totals.lost_events));
  trial.add_metric(metrics::kBudgetUsedRatio.of(real(totals.occupied_bytes) / real(budget_bytes)));
}

void add_pause_figures(std::vector<PauseRecord> pauses, std::uint64_t start_ns,
                       std::uint64_t stop_ns, Trial& trial) {
  const bool reported = std::ranges::any_of(pauses, &PauseRecord::reported);
  const auto add = [&](Metric metric) {
    if (reported) metric.source = Source::kReported;
    trial.add_metric(std::move(metric));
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
  add(metrics::kPauseCount.of(pauses.size()));
  add(pause_percentile(metrics::kPauseP50Ns, durations, 500));
  add(pause_percentile(metrics::kPauseP99Ns, durations, 990));
  add(pause_percentile(metrics::kPauseMaxNs, durations, 1000));
  add(metrics::kPauseTotalNs.of(std::reduce(durations.begin(), durations.end())));
  add(pause_percentile(metrics::kSafepointP50Ns, safepoints, 500));
  add(pause_percentile(metrics::kSafepointP99Ns, safepoints, 990));
  add(pause_percentile(metrics::kSafepointMaxNs, safepoints, 1000));
  add(pause_percentile(metrics::kLiveBytes, live_sizes, 500));
  if (!pauses.empty()) trial.add_series(pause_series(pauses, start_ns));
}

// Not from getrusage, whose peak includes that of the process that forked this one.
Metric peak_rss() {
  const auto kib = number_in_file("/proc/self/status", "VmHWM:");
  return kib ? metrics::kPeakRssBytes.of(*kib * kKiB)
             : metrics::kPeakRssBytes.missing("/proc/self/status can't be read, or has no VmHWM");
}

}  // namespace tare::subject
