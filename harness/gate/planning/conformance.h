// The gate's first stage: a plug-in that breaks a promise is not timed.
#pragma once

#include <vector>

#include "harness/gate/planning/plans.h"

namespace tare::gate {

struct SideToCheck {
  const launch::Registry* registry = nullptr;
  std::vector<measure::PlannedCell*> cells;
};

// Checks the plug-ins of both sides' cells, NEW's first, and returns a row for each plug-in. A cell
// whose plug-in broke a promise is marked as failed. It is a regression if NEW drops a promise, and
// inconclusive if NEW skips a check that OLD passes. Throws Interrupted.
Rows check_conformance(const BothSides<SideToCheck>& sides, const RunContext& context);

}  // namespace tare::gate
