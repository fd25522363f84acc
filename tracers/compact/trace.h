// The one header that a program includes to trace. docs/tracer.md is the manual.
//
//   tare::compact::Module storage({.name = "storage"});
//   TARE_TRACE(storage, "read {} bytes of {}", size, path);
//   TARE_TRACE(storage.on_cpu(), "signal {}", number);
#pragma once

#include "tracers/compact/module.h"

// The arguments are evaluated only if the module is on.
#define TARE_TRACE(module, format, ...)                                                       \
  do {                                                                                        \
    static_assert(::tare::compact::format_fits(                                               \
                      format, decltype(::tare::compact::signature_of(__VA_ARGS__))::kTypes),  \
                  "the format needs one {} per argument, or {:x} for an integer, and {{ and " \
                  "}} for braces");                                                           \
    static constinit ::tare::compact::Site tare_site_{__FILE__, __LINE__, format};            \
    auto&& tare_module_ = (module);                                                           \
    if (tare_module_.enabled()) tare_module_.emit(tare_site_ __VA_OPT__(, ) __VA_ARGS__);     \
  } while (false)
