#pragma once

#include <cstdint>

namespace tare {

// Names a thread of control, OS thread or fiber, in traces and probes.
using TaskId = std::uint32_t;
inline constexpr TaskId kNoTask = 0;

}  // namespace tare
