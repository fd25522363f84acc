#pragma once

#include <fmt/compile.h>

#include "tare/events.h"

namespace tare {

// Formats an event's fields by its compiled format. This is a separate function because Clang 19
// crashes on FMT_COMPILE inside a variadic lambda.
template <Event E, class Output, class... Fields>
[[gnu::always_inline]] inline Output format_message(Output to, const Fields&... fields) {
  return fmt::format_to(to, FMT_COMPILE(E::kInfo.format), fields...);
}

}  // namespace tare
