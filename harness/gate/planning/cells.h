// The comparison between two builds, or between two plug-ins of one.
#pragma once

#include "harness/gate/planning/gate.h"
#include "harness/gate/planning/sides.h"
#include "harness/measure/rounds/context.h"

namespace tare::gate {

// Plans and validates the cells, and runs the conformance suite on their plug-ins. The comparison
// refers to `options` and `context`. Throws UsageError and Interrupted.
Comparison comparison_of_cells(SideKind kind, const Options& options, RunContext& context);

}  // namespace tare::gate
