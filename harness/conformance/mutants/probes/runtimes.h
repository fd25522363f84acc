#pragma once

#include "harness/conformance/mutants/mutant.h"
#include "harness/conformance/probes/plugin.h"

namespace tare::conformance::probes {

// Adds a correct sink on runtimes that fire, attach or detach their probes wrongly.
void add_runtime_mutants(Program& program);

}  // namespace tare::conformance::probes
