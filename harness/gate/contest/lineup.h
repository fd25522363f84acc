// Which benchmarks a gate runs: those that both sides have, after the filter and the shard.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "harness/gate/contest/gate.h"
#include "harness/gate/contest/venue.h"

namespace tare::gate {

struct Entrant {
  std::optional<std::size_t> old_index;  // Empty for one that only NEW has.
  std::size_t new_index = 0;
};

// `cells` need only their names and parameters. Adds to `contest` a row for each benchmark that a
// side lacks, and sets its extent. A shard gets the whole of a sweep of `live`, every plug-in that
// does the same work, and a benchmark's peers. Extends a default deadline to suit the number of
// benchmarks. Throws UsageError.
std::vector<Entrant> line_up(const BothSides<std::vector<results::Cell>>& cells,
                             const Options& options, Venue& venue, Contest& contest);

}  // namespace tare::gate
