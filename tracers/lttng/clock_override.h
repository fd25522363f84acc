// Describes read_ticks to liblttng-ust, which takes a clock only with all of these. The metadata
// gets a nominal rate: tare scales the raw ticks when it reads them.
#pragma once

#include <cstdint>

#include "runtime/base/clock.h"

namespace tare::lttng {

inline std::uint64_t clock_rate() { return kNsPerSecond; }
inline const char* clock_name() { return "ticks"; }
inline const char* clock_description() { return "raw ticks, at a nominal rate"; }

}  // namespace tare::lttng
