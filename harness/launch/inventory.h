// Tells the user which workloads and plug-ins there are: in `tare list`, in shell completion, and
// in errors.
#pragma once

#include <string>

#include "harness/launch/registry.h"

namespace tare::launch {

std::string inventory_text(const Registry& registry, const Inventory& inventory);
std::string inventory_json(const Registry& registry, const Inventory& inventory);

// The names that shell completion offers. Each loads the registry, and builds no subject.
Strings suggest_workloads();
Strings suggest_tracers();
Strings suggest_collectors();
Strings suggest_sinks();
Strings suggest_parameters();  // As "KEY=".

// Says that the peer is unavailable, and how to get it.
UsageError unavailable_error(const Unavailable& peer);

}  // namespace tare::launch
