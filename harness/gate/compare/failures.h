// Bounds on the change in a count of failures, such as lost events, between two saved runs.
#pragma once

#include <vector>

#include "harness/gate/verdict/row.h"

namespace tare::gate {

// Whether the code alone decided the change: one side had no failure, or each repeats its count.
// Otherwise a tracer loses as many events as its consumer falls behind by, which follows the
// machine.
bool is_exact_change(const std::vector<double>& before, const std::vector<double>& after);

// Sets the row's estimate, from the worst repetition of each side. Neither list is empty. `drift`
// is a factor, as for unpaired_bounds().
void bound_failures(Row& row, const std::vector<double>& before, const std::vector<double>& after,
                    double drift);

}  // namespace tare::gate
