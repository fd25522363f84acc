// Guesses which vanished benchmarks were renamed, and suggests the policy lines that would declare
// it. These suggestions change no verdict.
#pragma once

#include "harness/gate/verdict/row.h"

namespace tare::gate {

// Sets `rename` in each row of a vanished benchmark that a new one seems to replace. Benchmarks
// that were renamed alike share one pattern.
void guess_renames(Rows& rows);

// Lines of TOML that declare every vanished benchmark, as renamed if it has a `rename` and
// otherwise as removed. Empty if none vanished.
Strings policy_lines_for(const Rows& rows);

}  // namespace tare::gate
