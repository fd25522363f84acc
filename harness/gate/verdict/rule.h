// From a row's bounds to its verdict, and from the rows to the exit code.
#pragma once

#include <cstdint>

#include "harness/gate/verdict/row.h"

namespace tare::gate {

// kDifference for a figure near zero: where the floor allows more than the tolerance does, or
// either value is zero or less. Otherwise kRatio.
Scale scale_for(const Limit& limit, double old_value, double new_value);

// The estimate, transformed so that larger is worse and 0 is no change. On Scale::kRatio it is a
// fraction like `tolerance`, and on Scale::kValue the excess over the threshold. The row must have
// an estimate.
Bounds worsening(const Row& row);

// The most worsening() that passes. On Scale::kDifference it reads `old_value`.
double allowance(const Row& row);

enum class Look : std::uint8_t { kInterim, kLast };

// A pass if the upper bound is within the allowance. A regression if the lower bound is over it,
// or, at the last look, over half of it with the estimate over it. Otherwise, or with no estimate,
// inconclusive. A row of Kind::kShown passes.
Verdict judge(const Row& row, Look look);

// The value for Row::detectable, given the width of the row's bounds. Empty if they are infinite.
std::optional<double> detectable_change(const Row& row);

// Whether a gated figure is better beyond doubt, and by more than it is allowed to get worse.
bool has_improved(const Row& row);

// Whether a counter that isn't gated changed by over 5%, with its whole interval on that side if it
// has one; or changed at all, where every pair agrees on the amount.
bool has_moved(const Row& row);

// kPass for no rows.
Verdict worst_of(const Rows& rows);

enum class OnInconclusive : std::uint8_t { kWarn, kPass, kFail };  // Exit 3, 0 and 1.

// 0 for a pass, and 1 for a regression or an invalid gate.
int exit_code(Verdict verdict, OnInconclusive on_inconclusive);

}  // namespace tare::gate
