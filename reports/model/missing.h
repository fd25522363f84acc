// The cells and shards that were planned but are absent from the results.
#pragma once

#include <string>
#include <vector>

#include "reports/model/results.h"

namespace tare::results {

// The name of a cell or a shard, and a clause that says how far it got.
using Missing = std::vector<Named<std::string>>;

inline constexpr const char* kNotFinished = "the run ended before it was finished";
inline constexpr const char* kNotMerged = "it was not merged";
inline constexpr const char* kHowToFinish =
    "repeat the run's command with --resume, and merge any shards again";

// Empty if the results are complete. Older files lack the key `missing`, so for them it is worked
// out from the shard's list of cells, or from the gaps among the merged shards.
Missing missing_from(const Results& results);

// Sentences that say what is missing and what to do; empty if nothing is.
std::string describe_missing(const Results& results);

}  // namespace tare::results
