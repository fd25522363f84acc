// Starts tracing when the program is loaded, and follows its threads and its forks.
#pragma once

#include "tracers/functions/in_tracer.h"

namespace tare::functions {

// Gives this thread a stack of calls. False if it is not to be traced.
bool attach_thread(const InTracer& scope) noexcept;

// Whether the processor checks return addresses, which rules out detours.
bool has_shadow_stack() noexcept;

}  // namespace tare::functions
