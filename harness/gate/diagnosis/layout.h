// Tells a slowdown that comes only from where the linker put the code.
//
// Equal counts of instructions are not enough: a division in place of a multiplication keeps the
// count. So the machine code itself must be equal too, and so must what it does to a simulated
// cache and branch predictor.
#pragma once

#include "harness/gate/diagnosis/functions.h"
#include "harness/gate/sampling/comparison.h"

namespace tare::gate {

// The functions that take a noticeable share of either side's time.
Strings hot_functions(const BothSides<FunctionProfile>& profiles);

// Whether most of a slowdown of `ratio` is in those functions, and not spread over the others.
bool hold_the_slowdown(const Strings& functions, const BothSides<FunctionProfile>& profiles,
                       double ratio);

// Whether they all have the same machine code on both sides, but for the addresses that it refers
// to, and at least one lies elsewhere. Only x86-64 code can differ in such addresses and pass.
bool has_only_moved(const Strings& functions, const BothSides<FunctionProfile>& profiles,
                    ObjectFiles& files);

// Whether those functions run as many instructions on both sides, and the simulation explains less
// than half of a slowdown of `ratio`.
bool does_same_work(const Strings& functions, const BothSides<SimulatedProfile>& profiles,
                    double ratio, ObjectFiles& files);

}  // namespace tare::gate
