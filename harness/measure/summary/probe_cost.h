// What one probe hit costs under a sink.
#pragma once

#include <cstddef>
#include <vector>

#include "harness/measure/summary/summary.h"

namespace tare::measure {

// Adds ns_per_probe_hit to `cell`, the plan's cell at `index`, if its sink reports probe_hits.
// Each round gives a sample: the cell's CPU time minus that of the same cell with the sink `off`,
// divided by the hits. The usual baseline would be wrong here, as it also lacks the tracer.
void add_cost_per_hit(const Plan& plan, std::size_t index,
                      const std::vector<Measurements>& measured,
                      const std::vector<results::Cell>& finished, results::Cell& cell);

}  // namespace tare::measure
