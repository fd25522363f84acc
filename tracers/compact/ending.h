// Tells the modules that the process is ending normally by a call that runs no destructors, such as
// _exit or exec.
#pragma once

#include "tracers/compact/storage.h"

namespace tare::compact {

// Both preserve errno, may be called in a signal handler, and do nothing in the child of a vfork.
void close_traces(Storage::Ending ending) noexcept;
void reopen_traces() noexcept;

}  // namespace tare::compact
