// For tests that run under both of the collectors that share the heap.
#pragma once

#include <filesystem>

#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/heap/test_heap.h"
#include "collectors/stw/stw_collector.h"

namespace tare::testing {

using BothCollectors = ::testing::Types<StwCollector, ConcurrentCollector>;

inline std::ptrdiff_t threads_of_process() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

}  // namespace tare::testing
