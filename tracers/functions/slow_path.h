// What the hooks do rarely. Each function here runs with signals blocked, leaves errno and the
// floating-point flags as they were, and does nothing if the thread is in the tracer already.
// None is noexcept, as a signal handler may throw or cancel the thread when signals are unblocked.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tracers/functions/call_stack.h"
#include "tracers/functions/function_map.h"

#pragma GCC visibility push(hidden)

namespace tare::functions {

// What the hooks read. It is written once, when tracing starts, and `on` last.
struct HookState {
  bool on;
  bool coarse;
  std::byte* lanes;  // The module's compact::Tables.
};
extern "C" HookState tare_functions_hooks;

extern FunctionMap function_map;

// Makes room for `next` on the thread's stack of calls, and records the returns that it shows to
// have been missed. Returns what the map says of its function, which is never kUnknown.
std::uint32_t prepare_entry(const Call& next);

// Adds kReportsReturns to what the map says of the call's function.
void note_reported_return(const Call& call);

// Records the entry of the thread's top call.
void record_entry();

// Records the returns of `first` and of the calls above it, and pops them.
void end_calls(Call* first);

// Likewise for the calls that a jump leaves, if it sets the stack pointer to `sp`.
void end_calls_below(std::uintptr_t sp);

}  // namespace tare::functions

#pragma GCC visibility pop
