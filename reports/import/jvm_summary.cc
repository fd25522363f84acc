#include "reports/import/jvm_summary.h"

#include <fmt/core.h>

#include "runtime/base/units.h"

namespace tare::import {

void JvmSummary::name_collector(std::string_view collector) {
  add_once(named_collectors_, std::string(collector));
}

void JvmSummary::begin(LoggedPause& pause) {
  if (processes_ == 0) processes_ = 1;  // The log lacks this process's start.
  if (pause.used_bytes) ++pauses_with_heap_;
  pauses_.begin(pause);
}

void JvmSummary::add_stall(std::uint64_t duration_ns) {
  ++stalls_;
  longest_stall_ns_ = std::max(longest_stall_ns_, duration_ns);
  pauses_.add_stall(duration_ns);
}

// ZGC's sizes are whole pages of 2 MiB, and so exact. The percentage is rounded to the nearest.
void JvmSummary::infer_heap_limit(std::uint64_t bytes, std::uint64_t percent) {
  if (percent == 0) return;
  const double share = static_cast<double>(percent) / 100;
  least_limit_bytes_ = std::max(least_limit_bytes_, static_cast<double>(bytes) / (share + 0.005));
  most_limit_bytes_ = std::min(most_limit_bytes_, static_cast<double>(bytes) / (share - 0.005));
}

void JvmSummary::describe_heap_limit(results::Cell& cell) const {
  if (heap_limit_bytes_) {
    cell.metrics.push_back(reported_metric(metrics::kHeapLimitBytes, heap_limit_bytes_));
  } else if (least_limit_bytes_ > 0 && least_limit_bytes_ <= most_limit_bytes_) {
    const double middle_mib = std::round((least_limit_bytes_ + most_limit_bytes_) / 2 / kMiB);
    cell.metrics.push_back(reported_metric(metrics::kHeapLimitBytes, middle_mib * kMiB));
    cell.metrics.back().note =
        "worked out from the log's percentages; -Xlog:gc+init would state it";
  }
}

Strings JvmSummary::describe(results::Cell& cell) const {
  cell.checks.push_back({"pauses_with_heap", pauses_with_heap_});
  pauses_.describe(cell);
  describe_heap_limit(cell);
  Strings notices = describe_collector(cell);
  if (cell.collector == "jvm-shenandoah" && !has_statistics_ && has_pauses()) {
    for (const MetricInfo* row :
         {&metrics::kHoldP99Ns, &metrics::kHoldMaxNs, &metrics::kHoldTotalNs}) {
      *std::ranges::find(cell.metrics, row->key, &Metric::name) = reported_metric(
          *row, std::nullopt, "the log lacks Shenandoah's stalls: -Xlog:gc+stats has them");
    }
  }
  if (stalls_ == 0) return notices;
  const auto longest_ns = static_cast<double>(longest_stall_ns_);
  cell.metrics.push_back(reported_metric(metrics::kAllocationStalls, stalls_));
  cell.metrics.push_back(reported_metric(metrics::kAllocationStallMaxNs, longest_ns));
  notices.push_back(fmt::format(
      "beside the pauses, threads stalled for the collector {} times, for up to {:g} ms", stalls_,
      longest_ns / 1e6));
  return notices;
}

Strings JvmSummary::describe_collector(results::Cell& cell) const {
  cell.collector = "jvm";
  if (named_collectors_.size() > 1) {
    return {"its figures mix the pauses of " + join(named_collectors_)};
  }
  if (!inferred_collector_.empty()) cell.collector = inferred_collector_;
  if (!named_collectors_.empty()) cell.collector = named_collectors_.front();
  return notice_of_processes(processes_);
}

}  // namespace tare::import
