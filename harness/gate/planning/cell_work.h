// Changes how much work a cell times, through the parameters that its workload names for that.
#pragma once

#include "harness/measure/planning/plan.h"

namespace tare::gate {

// Empty if the cell's work can't be multiplied: its workload names no such parameter, or its
// collector never frees.
Strings work_parameters(const measure::PlannedCell& planned);

// The cell with each of `parameters` multiplied. A value such as `auto` counts as 1.
measure::PlannedCell with_work_multiplied(measure::PlannedCell planned, const Strings& parameters,
                                          double factor);

}  // namespace tare::gate
