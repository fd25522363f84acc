// The machine that a run is on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/results/results.h"

namespace tare::runner {

// The CPUs that subjects will run on: `chosen`, or if it is empty all that this process may use.
// Throws UsageError if one of `chosen` isn't among those.
std::vector<unsigned> usable_cpus(const std::vector<unsigned>& chosen);

// What can't be found out is left out. Nothing in it changes from one run to the next.
std::vector<results::Named<results::Value>> describe_machine(const std::vector<unsigned>& cpus);

// What a new process can take without swapping or passing a cgroup's limit. `root` stands before
// /proc and /sys.
std::optional<std::uint64_t> available_memory_bytes(const std::string& root = {});

}  // namespace tare::runner
