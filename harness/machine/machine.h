// The machine that a run is on.
#pragma once

#include <vector>

#include "harness/launch/registry.h"
#include "harness/machine/facts.h"
#include "runtime/base/memory.h"

namespace tare::machine {

// The CPUs that subjects will run on: `chosen`, or if it is empty all that this process may use.
// Throws UsageError if one of `chosen` isn't among those.
std::vector<unsigned> usable_cpus(const std::vector<unsigned>& chosen);

// Leaves out any fact that it can't find. It keeps the CPUs busy for the query's noise window.
Facts describe_machine(const MachineQuery& query);

// tare's version and commit, and the commit of the project that it is run in. The compiler and
// flags are the subjects', as they are what is measured.
Facts describe_build(const std::vector<const launch::Subject*>& subjects);

}  // namespace tare::machine
