// Hardware counters, as the runner sees them. While one is open the kernel reprograms the PMU at
// every context switch, which in a virtual machine takes many traps. So a process that counts is
// never the one that is timed.
#pragma once

#include "harness/launch/protocol.h"
#include "harness/measure/planning/plan.h"

namespace tare::measure {

// Whether the PMU was at work in that process, which spoils its timings.
bool used_the_pmu(const launch::Repetition& run);

// The names of the metrics that are performance counters.
Strings counters_in(const launch::Repetition& run);

// The same cell, opening no counter.
PlannedCell without_counters(PlannedCell cell);

// One repetition from its two processes: the counters of `counted`, and all else of `timed`.
launch::Repetition join_counts(launch::Repetition timed, const launch::Repetition& counted);

// Notes what cache_misses and l1d_misses mean on this CPU, and nulls a hardware counter that reads
// 0 because it never counts. tare's C++ subjects do both themselves, but other subjects don't.
void interpret_counters(const std::vector<unsigned>& cpus, launch::Repetition& run);

}  // namespace tare::measure
