// What a tracer or a probe sink adds to the cost of a cell's baseline.
#pragma once

#include "harness/measure/planning/plan.h"

namespace tare::measure {

// Adds overhead_ratio, added_NAME_per_event, added_NAME_per_operation and ns_per_probe_hit to
// `cell`, which is the plan's cell at `index`. `finished` has the group's finished cells.
//
// Each round gives one sample, from the cell's and the baseline's processes in that round. The two
// ran close together, so drift cancels. Without a baseline the metrics are null, with the reason.
void add_overheads(const Plan& plan, std::size_t index, const std::vector<results::Cell>& finished,
                   results::Cell& cell);

}  // namespace tare::measure
