// What one probe hit costs under a sink.
#pragma once

#include <cstddef>
#include <vector>

#include "harness/measure/summary/summary.h"

namespace tare::measure {

// Adds ns_per_probe_hit to `cell`, the plan's cell at `index`, if its sink reports probe_hits.
// It is the CPU time over that of the same subject with idle probes, which is among `finished`,
// round by round. The null baseline would not do, as it lacks the workload's own events too.
void add_cost_per_hit(const Plan& plan, std::size_t index,
                      const std::vector<Measurements>& measured,
                      const std::vector<results::Cell>& finished, results::Cell& cell);

}  // namespace tare::measure
