// What makes shards belong to one gate: the same two sides, flags, policy and benchmarks.
#pragma once

#include <string>
#include <vector>

#include "harness/gate/output/gate_result.h"

namespace tare::gate {

// Tells lists that differ apart. It is no defence against forgery.
std::string digest_of_words(const Strings& words);

// If the result is a shard's, adds digests of its sides and of `flags` to its details. A side is
// known by the bytes of its programs. Machines that each build the sides may get other bytes from
// the same sources, so the variable TARE_GATE_SOURCES, if set, stands for both sides instead.
// Throws UsageError.
void add_shard_identity(GateResult& result, const std::vector<results::Named<std::string>>& flags);

// What shows that two shards are of different gates, as a clause; or empty.
std::string gate_difference(const GateResult& one, const GateResult& other);

}  // namespace tare::gate
