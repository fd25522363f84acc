// How much of the machine, or of its container, a collector takes. `root` lets tests fake /proc and
// /sys.
#pragma once

#include <algorithm>

#include "runtime/base/cgroup.h"
#include "tare/collector.h"

namespace tare::gc {

// All markers share one pool and its lock, so more than this would mostly wait for one another.
inline constexpr unsigned kMostMarkers = 64;

// Without a limit, a tenth is left to the rest of the process, so that a full heap throws
// OutOfMemory before the kernel kills it.
inline std::uint64_t most_heap_bytes(const CollectorConfig& config, const std::string& root = "") {
  if (config.heap_limit_bytes != 0) return config.heap_limit_bytes;
  return usable_memory_bytes(root) / 10 * 9;
}

// The configured CPUs, capped by the cgroup's quota: more threads would get the process throttled.
inline unsigned most_cpus(const CollectorConfig& config, const std::string& root = "") {
  const double quota = cgroup_cpu_quota(root).value_or(config.cpus);
  return std::max(static_cast<unsigned>(std::min<double>(config.cpus, quota)), 1U);
}

}  // namespace tare::gc
