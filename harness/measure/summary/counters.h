// What a tracer or probe sink adds to a counter.
#pragma once

#include "reports/model/results.h"

namespace tare::measure {

// Gives `cell` added_NAME_per_event and added_NAME_per_operation, for instructions and for every
// counter of misses. Each round gives a sample: the cell's count minus the baseline's, divided by
// the cell's events or operations. Without a baseline they are null, with `why_no_baseline`.
void add_counts_over_baseline(results::Cell& cell, const results::Cell* baseline,
                              const std::string& why_no_baseline);

}  // namespace tare::measure
