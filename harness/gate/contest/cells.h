// The contest between two builds, or between two plug-ins of one.
#pragma once

#include "harness/gate/contest/contestants.h"
#include "harness/gate/contest/gate.h"
#include "harness/gate/contest/venue.h"

namespace tare::gate {

// Plans and validates the cells, and runs the conformance suite on their plug-ins. The contest
// refers to `options` and `venue`. Throws UsageError and Interrupted.
Contest contest_of_cells(Contestants kind, const Options& options, Venue& venue);

}  // namespace tare::gate
