// Each side's cells, from the flags that the gate shares with `tare run`.
#pragma once

#include <memory>
#include <string_view>

#include "harness/gate/planning/gate.h"
#include "harness/gate/planning/sides.h"
#include "harness/measure/planning/plan.h"
#include "harness/measure/rounds/context.h"

namespace tare::gate {

struct SidePlan {
  std::shared_ptr<const launch::Registry> registry;
  std::vector<measure::PlannedCell> cells;  // Those asked for. No baseline is run.
};

// Plans each side's cells. A cell that neither side can plan is a UsageError. One that only a
// single side can't plan is left out of that side, with a notice in `comparison`, and later counts
// as a missing benchmark. Copies a suite's seed, CPUs and shard into `context`. Also throws
// Interrupted.
BothSides<SidePlan> plan_sides(SideKind kind, const Options& options, RunContext& context,
                               Comparison& comparison);

// The text of harness/measure/suites/gate.toml.
std::string_view default_suite();

}  // namespace tare::gate
