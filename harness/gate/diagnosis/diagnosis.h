// Looks into each benchmark whose time regressed. It names the culprits on its rows, or else lets
// the rows pass if only the code's layout changed.
#pragma once

#include "harness/gate/sampling/comparison.h"

namespace tare::gate {

// It may go a little past the deadline, since a verdict that came at the deadline needs it too.
// Throws Interrupted.
void diagnose(const Comparison& comparison, RunContext& context, Rows& rows, Strings& notices);

}  // namespace tare::gate
