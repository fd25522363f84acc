// Decodes a snapshot of the generated tracepoints with libbabeltrace2.
#pragma once

#include <span>
#include <string>

#include "runtime/base/function_ref.h"
#include "tare/events.h"

namespace tare::lttng {

// Its views last until the visitor returns.
struct CtfEvent {
  std::string_view name;
  std::span<const FieldValue> fields;
  std::uint32_t cpu = 0;
  std::uint64_t ticks = 0;
};

// Visits each CPU's events in order. Throws std::runtime_error.
void decode_ctf(const std::string& folder, FunctionRef<void(const CtfEvent&)> visit);

}  // namespace tare::lttng
