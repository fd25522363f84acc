// The comparison between two Google Benchmark programs, or two sets of them.
#pragma once

#include "harness/gate/planning/gate.h"
#include "harness/measure/rounds/context.h"

namespace tare::gate {

// The old and the new build of one program.
struct ProgramPair {
  // Each is a path, and any arguments of the program's own. Empty for a side that lacks it.
  BothSides<Strings> commands;
  std::string name;  // Unless it is empty, its benchmarks are named "NAME:BENCHMARK".
};

// Lists the programs' benchmarks and tries each one, unmeasured, to size its processes. The
// comparison refers to `context`. Throws UsageError and Interrupted.
Comparison comparison_of_programs(const std::vector<ProgramPair>& programs, const Options& options,
                                  RunContext& context);

}  // namespace tare::gate
