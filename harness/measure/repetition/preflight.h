// Finds out what is wrong with a plan before anything is run or written.
#pragma once

#include "harness/measure/planning/plan.h"
#include "harness/measure/repetition/repetition.h"

namespace tare::measure {

// Marks the cell as skipped if it needs more memory than is available.
void skip_if_too_large(results::Cell& cell, std::uint64_t needed_bytes,
                       std::optional<std::uint64_t> available_bytes);

// Has each cell's subject validate it, and returns each cell's estimate of its peak memory.
// Throws UsageError for what the user must mend. A cell whose subject misbehaves is marked failed,
// and a refused baseline that nobody asked for is marked skipped.
std::vector<std::uint64_t> preflight(Plan& plan, const Launcher& launcher);

}  // namespace tare::measure
