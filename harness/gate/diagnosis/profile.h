// Where processes spend their time: by sampling on the kernel's cpu-clock, which needs no PMU, or
// by Callgrind, which needs no permission.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "harness/gate/diagnosis/object_file.h"
#include "harness/measure/rounds/context.h"
#include "runtime/base/function_ref.h"
#include "runtime/base/paths.h"

namespace tare::gate {

// A file's path, and an address in it. What is in no file has a name in brackets, and 0.
using CodeAddress = std::pair<std::string, std::uint64_t>;
using Profile = std::map<CodeAddress, double>;

inline constexpr const char* kInKernel = "(the kernel)";

// Adds a sample for each 125 µs of CPU time of the programs that `run` starts, but for tare's own
// helpers and the steps around a command. A service is sampled only under its measured load.
// Returns false, having run nothing, if the kernel refuses.
bool sample_programs(measure::RunContext& context, ObjectFiles& files, Profile& profile,
                     FunctionRef<void()> run);

struct SimulatedProfile {
  Profile instructions;
  Profile cycles;  // Estimated from instructions, misses of data caches and mispredicted branches.
};

// What goes before a command, for its processes to leave their profiles in `folder`. Empty if
// valgrind is not installed.
Strings callgrind_profiler(const ScratchFolder& folder);
SimulatedProfile read_callgrind_profiles(const ScratchFolder& folder);

}  // namespace tare::gate
