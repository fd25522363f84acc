// What makes shards belong to one gate: the same two sides, flags, policy and benchmarks.
#pragma once

#include <string>
#include <vector>

#include "harness/gate/output/gate_result.h"

namespace tare::gate {

// A hash to detect accidental differences. It is not cryptographic.
std::string digest_of_words(const Strings& words);

// If the result is a shard's, adds digests of OLD, NEW and `flags` to its details. A side's digest
// covers the bytes of its programs. Different machines may build different bytes from the same
// sources, so the variable TARE_GATE_SOURCES, if set, replaces both sides. Throws UsageError.
void add_shard_identity(GateResult& result, const std::vector<results::Named<std::string>>& flags);

// A clause that says why two shards belong to different gates, or "" if they belong to one.
std::string gate_difference(const GateResult& one, const GateResult& other);

}  // namespace tare::gate
