// The gate's first stage: a plug-in that breaks a promise is not timed.
#pragma once

#include <vector>

#include "harness/gate/contest/plans.h"

namespace tare::gate {

struct SideToCheck {
  const launch::Registry* registry = nullptr;
  std::vector<measure::PlannedCell*> cells;
};

// Checks the plug-ins of both sides' cells, NEW's first, and gives a row for each plug-in. Marks as
// failed the cells that use one which broke a promise. To give up a promise is a regression, and
// to skip a check that OLD passes is inconclusive. Throws Interrupted.
Rows check_conformance(const BothSides<SideToCheck>& sides, const Venue& venue);

}  // namespace tare::gate
