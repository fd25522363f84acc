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

// Plans each side's cells. A cell that neither side can plan is a UsageError. One that only a
// single side can't plan is left out of that side, with a notice in `contest`, and later counts as
// a missing benchmark. Copies a suite's seed, CPUs and shard into `venue`. Also throws Interrupted.
BothSides<Field> plan_fields(Contestants kind, const Options& options, Venue& venue,
                             Contest& contest);

// The text of harness/measure/suites/gate.toml.
std::string_view default_suite();

}  // namespace tare::gate
