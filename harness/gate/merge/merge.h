// Joins the shards of a gate into the result that the unsplit gate would have had. Every function
// throws UsageError.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/gate/output/gate_result.h"

namespace tare::gate {

struct GateShard {
  std::string path;
  unsigned index = 1;  // From 1.
  unsigned count = 1;
  GateResult result;
};

// Whether the paths, as `tare merge` takes them, lead to a gate's shards and not to a run's.
bool names_gate_shards(const Strings& paths);

// Each path is a gate.json, a folder with one, or a folder of such folders. `out` is the merge's
// output folder: an earlier merge's result there is skipped, and a shard there is refused.
std::vector<GateShard> read_gate_shards(const Strings& paths,
                                        const std::optional<std::string>& out);

// Refuses shards that are repeated or of different gates. A missing one is refused too, or with
// `allow_gaps` gets an invalid row.
GateResult merge_gate_shards(std::vector<GateShard> shards, bool allow_gaps);

}  // namespace tare::gate
