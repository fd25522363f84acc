// One repetition of a user's command: see invocation.h.
#pragma once

#include "harness/command/invocation.h"

namespace tare::command {

// Gives a status and its reason, or else metrics and series. It makes this process a subreaper.
results::Cell run_repetition(const Invocation& invocation);

}  // namespace tare::command
