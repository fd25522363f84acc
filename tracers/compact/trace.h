// The one header that a program includes to trace. docs/tracer.md is the manual.
//
//   tare::compact::Module storage({.name = "storage"});
//   TARE_TRACE(storage, "read {} bytes of {}", size, path);
//   TARE_TRACE(storage.on_cpu(), "signal {}", number);
//   TARE_WARNING(storage, "a write took {:>8}", elapsed);
//   TARE_SCOPE(storage, "compaction");
#pragma once

#include "tracers/compact/call.h"
#include "tracers/compact/module.h"
#include "tracers/compact/scope.h"

// Records an event with a level, which must be a constant. The arguments are evaluated only if the
// module is enabled, and the level is not below its threshold.
#define TARE_TRACE_AT(module, severity, text, ...)                                             \
  do {                                                                                         \
    using TareCall = decltype(::tare::compact::call_of(0 __VA_OPT__(, ) __VA_ARGS__));         \
    static_assert(TareCall::List::suit(text),                                                  \
                  "the format must use each argument and no more, take widths and precisions " \
                  "from integers, and have {{ and }} for braces");                             \
    static constinit ::tare::compact::Site tare_site_{                                         \
        .file = __FILE__,                                                                      \
        .line = __LINE__,                                                                      \
        .format = text,                                                                        \
        .name = {},                                                                            \
        .field_names = {},                                                                     \
        .types = {},                                                                           \
        .level = severity,                                                                     \
        .arguments = ::tare::compact::description_of<typename TareCall::List>()};              \
    auto&& tare_module_ = (module);                                                            \
    if (tare_module_.enabled(severity))                                                        \
      TareCall::emit(tare_module_, tare_site_ __VA_OPT__(, ) __VA_ARGS__);                     \
  } while (false)

// Records an event that has no level, whatever the module's threshold is.
#define TARE_TRACE(module, ...) TARE_TRACE_AT((module), ::tare::compact::Level::kNone, __VA_ARGS__)

#define TARE_DEBUG(module, ...) TARE_TRACE_AT((module), ::tare::compact::Level::kDebug, __VA_ARGS__)
#define TARE_INFO(module, ...) TARE_TRACE_AT((module), ::tare::compact::Level::kInfo, __VA_ARGS__)
#define TARE_WARNING(module, ...) \
  TARE_TRACE_AT((module), ::tare::compact::Level::kWarning, __VA_ARGS__)
#define TARE_ERROR(module, ...) TARE_TRACE_AT((module), ::tare::compact::Level::kError, __VA_ARGS__)
#define TARE_CRITICAL(module, ...) \
  TARE_TRACE_AT((module), ::tare::compact::Level::kCritical, __VA_ARGS__)
