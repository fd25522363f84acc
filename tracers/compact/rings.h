// How the policy `rings` divides a budget among the CPUs.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <set>
#include <vector>

#include "runtime/base/affinity.h"

namespace tare::compact {

// Returns the number of the ring of each of a pool's `cores`. Only the CPUs that the process may
// use get a ring, since any other's would lie idle. If another CPU writes after all, it uses the
// first ring. Where the budget is too small for a ring each, CPUs share rings.
inline std::vector<std::uint32_t> assign_rings(std::size_t cores, std::uint32_t page_count) {
  constexpr std::uint32_t kLeastRingPages = 4;
  const std::uint32_t most_rings = std::max(page_count / kLeastRingPages, 1U);
  std::set<std::size_t> usable;
  for (const unsigned cpu : allowed_cpus(getpid())) usable.insert(cpu % cores);
  std::vector<std::uint32_t> rings(cores);
  std::uint32_t dealt = 0;
  for (const std::size_t core : usable) rings[core] = dealt++ % most_rings;
  return rings;
}

}  // namespace tare::compact
