#pragma once

#include <cstdint>
#include <thread>
#include <vector>

#include "runtime/base/function_ref.h"

namespace tare {

// Runs `body(index)` on `count` new threads at once, and returns when all of them have exited.
inline void run_threads(std::size_t count, FunctionRef<void(std::uint32_t)> body) {
  std::vector<std::jthread> threads(count);
  for (std::uint32_t index = 0; index < count; ++index) threads[index] = std::jthread(body, index);
}

}  // namespace tare
