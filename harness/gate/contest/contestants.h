// What OLD and NEW name.
#pragma once

#include <cstdint>
#include <string>

#include "harness/gate/sampling/contest.h"

namespace tare::gate {

enum class Contestants : std::uint8_t { kBuilds, kPlugins, kPrograms };

// A bare word is a plug-in, unless a build folder or a program here has that name. Throws
// UsageError unless both are of one kind.
Contestants kind_of(const BothSides<std::string>& contestants);

// Whether it is a file that may be run.
bool is_program(const std::string& path);

// Whether the file holds any of the texts. False if it can't be read.
bool file_mentions(const std::string& path, const Strings& texts);

// Throws UsageError unless it is a file that may be run.
std::string program_path(const std::string& typed);

}  // namespace tare::gate
