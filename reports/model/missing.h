// What results lack of the run that was planned.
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

// Empty if the results are complete. For a file that has no `missing`, this is what its list of a
// shard's cells, or of the merged shards, shows to be absent.
Missing missing_from(const Results& results);

// Sentences that say what is missing and what to do; empty if nothing is.
std::string describe_missing(const Results& results);

}  // namespace tare::results
