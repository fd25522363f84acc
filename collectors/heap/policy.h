// What both collectors decide and report alike.
#pragma once

#include <algorithm>
#include <string>

#include "collectors/heap/space.h"
#include "tare/collector.h"

namespace tare::gc {

// How much may be allocated on top of the live data when there is no heap limit. Roots count as
// live, since they cost a cycle as objects do, and a small heap counts as 4 MiB.
inline std::uint64_t headroom_bytes(World& world, std::uint64_t live_bytes, unsigned percent) {
  constexpr std::uint64_t kLeastBytes = 4 << 20;
  const std::uint64_t root_bytes =
      world.stacks().size() * sizeof(RootStack) + world.globals().size() * kWordBytes;
  return std::max(live_bytes + root_bytes, kLeastBytes) / 100 * std::max(percent, 1U);
}

inline Metric whole_process_metric(std::string name, std::uint64_t value, std::string unit) {
  return {.name = std::move(name),
          .value = static_cast<double>(value),
          .unit = std::move(unit),
          .source = Source::kReported,
          .note = "covers the whole process, set-up and warm-up included"};
}

inline void report_space(const Space& space, std::vector<Metric>& metrics) {
  metrics.push_back(whole_process_metric("gc_cycles", space.cycles_begun(), "count"));
  metrics.push_back(
      whole_process_metric("gc_committed_bytes", space.usage().committed_bytes, "bytes"));
}

}  // namespace tare::gc
