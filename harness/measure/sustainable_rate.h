// `rate=sustainable`.
//
// A repetition of such a cell is a whole search, in fresh processes. A rate works if the p99
// latency is under 1 ms. The first process finds the top rate, with `rate=max`. The search halves
// that until a rate works, and then bisects.
#pragma once

#include "harness/measure/min_heap.h"

namespace tare::measure {

// Returns the process that ran at the highest rate that works, with sustainable_rate added. If none
// works, that metric is null, and the process is the one at the lowest rate tried.
launch::Repetition search_sustainable_rate(const PlannedCell& planned,
                                           FunctionRef<TriedProcess(const PlannedCell&)> run);

}  // namespace tare::measure
