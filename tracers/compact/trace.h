// The one header that a program includes to trace. docs/tracer.md is the manual.
//
//   tare::compact::Module storage({.name = "storage"});
//   TARE_TRACE(storage, "read {} bytes of {}", size, path);
//   TARE_TRACE(storage.on_cpu(), "signal {}", number);
//   TARE_SCOPE(storage, "compaction");
#pragma once

#include "tracers/compact/call.h"
#include "tracers/compact/module.h"
#include "tracers/compact/scope.h"

// Records an event. The arguments are evaluated only if the module is enabled.
#define TARE_TRACE(module, format, ...)                                                       \
  do {                                                                                        \
    using TareCall = decltype(::tare::compact::call_of(0 __VA_OPT__(, ) __VA_ARGS__));        \
    static_assert(::tare::compact::format_fits(format, TareCall::kTypes),                     \
                  "the format needs one {} per argument, or {:x} for an integer, and {{ and " \
                  "}} for braces");                                                           \
    static constinit ::tare::compact::Site tare_site_{__FILE__, __LINE__, format};            \
    auto&& tare_module_ = (module);                                                           \
    if (tare_module_.enabled())                                                               \
      TareCall::emit(tare_module_, tare_site_ __VA_OPT__(, ) __VA_ARGS__);                    \
  } while (false)
