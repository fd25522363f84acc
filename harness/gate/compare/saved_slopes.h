#pragma once

#include <vector>

#include "harness/gate/compare/figures.h"

namespace tare::gate {

// Finished rows for how the tails grow over each sweep of `live` among the pairs. A change of speed
// leaves an exponent as it is, so the drift allowed for is the range of the exponents within a run.
Rows saved_slope_rows(const Policy& policy, const std::vector<SavedPair>& pairs);

// For budgets: a cell for each sweep among `cells`, with its slopes as metrics.
std::vector<results::Cell> saved_slope_cells(const Policy& policy,
                                             const std::vector<results::Cell>& cells);

}  // namespace tare::gate
