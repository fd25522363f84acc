// Tells the modules of calls that they could not notice themselves: see link/wrappers.cc. Each
// preserves errno, may be called in a signal handler, and does nothing in the child of a vfork.
#pragma once

#include <pthread.h>

#include "tracers/compact/storage.h"

namespace tare::compact {

// The process is about to end, well or not.
void save_pending_triggers() noexcept;
// The process is ending normally by a call that runs no destructors, such as _exit or exec.
void close_traces(Storage::Ending ending) noexcept;
void reopen_traces() noexcept;

void rename_thread(pthread_t thread, const char* name) noexcept;

}  // namespace tare::compact
