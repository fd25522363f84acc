// Which benchmarks a gate runs: those that both sides have, after the filter and the shard.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "harness/gate/planning/gate.h"
#include "harness/measure/rounds/context.h"

namespace tare::gate {

struct BenchmarkMatch {
  std::optional<std::size_t> old_index;  // Empty if only NEW has the benchmark.
  std::size_t new_index = 0;
};

// Matches the two sides' benchmarks, and returns those to run. It reads only the cells' names and
// parameters. It adds a row to `comparison` for each benchmark that a side lacks, sets the
// comparison's extent, and extends a default deadline to suit the number of benchmarks. These stay
// together in one shard: a sweep of `live`, the plug-ins that do the same work, and a benchmark and
// its peers. Throws UsageError.
std::vector<BenchmarkMatch> match_benchmarks(const BothSides<std::vector<results::Cell>>& cells,
                                             const Options& options, RunContext& context,
                                             Comparison& comparison);

}  // namespace tare::gate
