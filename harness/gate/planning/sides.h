// Decides whether the arguments OLD and NEW name builds, plug-ins or programs.
#pragma once

#include <cstdint>
#include <string>

#include "harness/gate/sampling/comparison.h"

namespace tare::gate {

enum class SideKind : std::uint8_t { kBuilds, kPlugins, kPrograms, kCommands };

// A bare word is a plug-in, unless a build folder or a program here has that name. Throws
// UsageError unless both are of one kind.
SideKind kind_of(const BothSides<std::string>& sides);

// Whether the argument holds a slash or a dot, and so can't be a plug-in's name.
bool looks_like_path(const std::string& typed);

// Throws the UsageError for two folders that hold neither benchmark programs nor a build of tare.
[[noreturn]] void refuse_folders_without_benchmarks(const BothSides<std::string>& folders);

// The program's absolute path. Throws UsageError unless it is an executable file.
std::string program_path(const std::string& typed);

}  // namespace tare::gate
