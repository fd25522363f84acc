// What a tracer or probe sink adds to a counter.
#pragma once

#include "reports/model/results.h"

namespace tare::measure {

// Gives `cell` added_NAME_per_event and added_NAME_per_operation, for instructions and for every
// counter of misses: the median over the rounds of its count less that of `baseline` in the same
// round, over the cell's events or operations. Without a baseline they are null, for that reason.
void add_counts_over_baseline(results::Cell& cell, const results::Cell* baseline,
                              const std::string& why_no_baseline);

}  // namespace tare::measure
