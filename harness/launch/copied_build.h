// A copy of a build still loads the original's shared libraries, since its programs name their
// folder by its absolute path. Gated against the rebuilt original, it would run the new code too.
#pragma once

#include <string>

#include "runtime/base/strings.h"

namespace tare::launch {

// Throws UsageError if one side links a shared library of the other's build that is newer than the
// side itself. Both paths are programs, or both are folders; anything else is left to the caller.
// `chosen`, unless empty, has the paths within the folders that matter.
void require_own_libraries(const std::string& old_path, const std::string& new_path,
                           const Strings& chosen);

}  // namespace tare::launch
