// What the generated tracepoint provider offers. It is loaded at run time, because liblttng-ust
// looks for its session daemon as soon as it is in the process.
#pragma once

#include <array>
#include <cstdint>

#include "tare/catalogue.h"

namespace tare::lttng {

struct Provider {
  // By event ID; each takes a pointer to the event's struct. The tracepoints are named
  // tare:task_NAME and tare:cpu_NAME.
  using Tracepoints = std::array<void (*)(const void* event), events::kCatalogue.size()>;
  Tracepoints for_task;
  Tracepoints for_cpu;
  // tare:claim and tare:stray, which attribution.h explains.
  void (*claim)(std::uint32_t number, std::uint32_t previous_task);
  void (*stray)(std::uint64_t ticks, std::uint32_t task);
  bool (*is_enabled)();
};

inline constexpr const char* kProviderSymbol = "tare_lttng_provider";

}  // namespace tare::lttng
