// Shell completion. The shells' scripts only pass the words typed so far to `tare --complete`, so
// they never fall behind the flags, and they know a user's own plug-ins.
#pragma once

#include <vector>

#include "harness/cli/command.h"

namespace tare::cli {

// What the last of `typed`, which may be empty, could become. None where a path is expected.
Strings completions(const std::vector<Command>& commands, const Strings& typed);

}  // namespace tare::cli
