// Each side's cells, from the flags that the gate shares with `tare run`.
#pragma once

#include <memory>
#include <string_view>

#include "harness/gate/contest/contestants.h"
#include "harness/gate/contest/gate.h"
#include "harness/gate/contest/venue.h"
#include "harness/measure/planning/plan.h"

namespace tare::gate {

struct Field {
  std::shared_ptr<const launch::Registry> registry;
  std::vector<measure::PlannedCell> cells;  // Those asked for. No baseline is run.
};

// What neither side can plan is a wrong call. What only one can't is left out of its field, with a
// notice in `contest`, and so is a missing benchmark. Takes the seed, CPUs and shard of a suite
// into `venue`. Throws UsageError and Interrupted.
BothSides<Field> plan_fields(Contestants kind, const Options& options, Venue& venue,
                             Contest& contest);

// The text of harness/measure/suites/gate.toml.
std::string_view default_suite();

}  // namespace tare::gate
