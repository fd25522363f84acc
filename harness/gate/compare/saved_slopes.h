#pragma once

#include <vector>

#include "harness/gate/compare/figures.h"

namespace tare::gate {

// Judges how the tails grow over each sweep of `live` among the pairs. A slope doesn't depend on
// the machine's speed, so the only drift allowed for is the range of the slopes within a run.
Rows saved_slope_rows(const Policy& policy, const std::vector<SavedPair>& pairs);

// For budgets: a cell for each sweep among `cells`, with its slopes as metrics.
std::vector<results::Cell> saved_slope_cells(const Policy& policy,
                                             const std::vector<results::Cell>& cells);

}  // namespace tare::gate
