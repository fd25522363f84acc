// What the user asks for, in variables whose names start with TARE_FLIGHT_.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/base/strings.h"
#include "tracers/compact/module_base.h"

namespace tare::functions {

struct Request {
  compact::Options options;
  bool coarse = false;
  Strings skipped_names;          // Globs.
  std::uint64_t least_bytes = 0;  // Functions with less code than this are left out.
};

// Empty unless TARE_FLIGHT_FILE is set. Throws UsageError.
std::optional<Request> read_environment();

}  // namespace tare::functions
