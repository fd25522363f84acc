// The metrics that every cell has, worked out from what was observed.
#pragma once

#include <cstdint>
#include <vector>

#include "tare/workload.h"

namespace tare::subject {

struct TimedWork {
  std::uint64_t wall_ns = 0;
  std::uint64_t cpu_ns = 0;
  std::uint64_t operations = 0;
  std::uint64_t events = 0;
};

void add_work_figures(const TimedWork& work, Trial& trial);

void add_trace_figures(const TraceTotals& totals, std::uint64_t readable_events,
                       std::uint64_t budget_bytes, Trial& trial);

// Counts only the pauses that began between `start_ns` and `stop_ns`.
void add_pause_figures(std::vector<PauseRecord> pauses, std::uint64_t start_ns,
                       std::uint64_t stop_ns, Trial& trial);

Metric peak_rss();

}  // namespace tare::subject
