// Lower-bound overhead (Cai, Blackburn, Bond and Maas, "Distilling the Real Cost of Production
// Garbage Collectors", 2022).
//
// A program's cost with a collector that is free can't be measured. But take any run's cost, and
// subtract the part that is plainly collection: what is left is at least that ideal cost. The least
// such remainder, over all collectors and heaps, is the tightest bound. A cell's cost divided by it
// is therefore at most the cell's true overhead.
#pragma once

#include <vector>

#include "reports/model/results.h"

namespace tare::measure {

// `group` does one piece of work. Cells that share their tracer and probe sink with one of another
// collector or heap get the metrics.
void add_lower_bounds(std::vector<results::Cell>& group);

}  // namespace tare::measure
