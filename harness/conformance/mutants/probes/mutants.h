#pragma once

#include "harness/conformance/probes/plugin.h"
#include "harness/conformance/program.h"

namespace tare::conformance::probes {

// Adds sinks that each have one bug, and the same sink with none.
void add_sink_mutants(Program& program);
// Adds a correct sink on runtimes that fire, attach or detach their probes wrongly.
void add_runtime_mutants(Program& program);

}  // namespace tare::conformance::probes
