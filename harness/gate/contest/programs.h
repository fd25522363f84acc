// The contest between two Google Benchmark programs, or two sets of them.
#pragma once

#include "harness/gate/contest/gate.h"
#include "harness/gate/contest/venue.h"

namespace tare::gate {

// The old and the new build of one program.
struct ProgramPair {
  // Each is a path, and any arguments of the program's own. Empty for a side that lacks it.
  BothSides<Strings> commands;
  std::string name;  // Unless it is empty, its benchmarks are named "NAME:BENCHMARK".
};

// Lists the programs' benchmarks and tries each one, unmeasured, to size its processes. The contest
// refers to `venue`. Throws UsageError and Interrupted.
Contest contest_of_programs(const std::vector<ProgramPair>& programs, const Options& options,
                            Venue& venue);

}  // namespace tare::gate
