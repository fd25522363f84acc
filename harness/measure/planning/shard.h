// Splits a run between machines. Each works out its own part without talking to the others.
#pragma once

#include <cstdint>
#include <vector>

#include "harness/measure/planning/plan.h"

namespace tare::measure {

// The shard, from 1, of each item: the heaviest goes first, and each to the lightest shard so far.
std::vector<unsigned> deal_shards(const std::vector<std::uint64_t>& weights, unsigned count);

// Leaves in `plan` only the groups of that shard, which may be none. Machines split a plan in the
// same way if it has the same cells, whether or not they can run them. The result holds a
// fingerprint of the whole plan, by which `merge` checks that. Throws UsageError if an input can't
// be read.
results::Shard keep_shard(Plan& plan, ShardChoice choice);

}  // namespace tare::measure
