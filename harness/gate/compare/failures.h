// Bounds on the change in a count of failures, such as lost events, between two saved runs.
#pragma once

#include <vector>

#include "harness/gate/verdict/row.h"

namespace tare::gate {

// Whether the change is independent of the machine: one side had no failure, or each side has the
// same count in every repetition. Otherwise the count depends on the machine's speed, as when a
// tracer loses events because its consumer falls behind.
bool is_exact_change(const std::vector<double>& before, const std::vector<double>& after);

// Sets the row's estimate, from the worst repetition of each side. Neither list is empty. `drift`
// is a factor, as for unpaired_bounds().
void bound_failures(Row& row, const std::vector<double>& before, const std::vector<double>& after,
                    double drift);

}  // namespace tare::gate
