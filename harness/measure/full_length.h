// Short processes could flatter a plug-in whose cost comes late or seldom: one that queues events
// and falls behind, or flushes now and then. So before a shortened cell is measured, it must show
// that its full amount of work costs about the same for each operation.
#pragma once

#include <string>

#include "harness/measure/planning/plan.h"
#include "runtime/base/function_ref.h"

namespace tare::measure {

// Says what the cell does at full length that it doesn't when short. Empty if nothing. `run` runs
// one process.
std::string what_short_runs_miss(const PlannedCell& shortened,
                                 FunctionRef<results::Cell(const PlannedCell&)> run);

}  // namespace tare::measure
