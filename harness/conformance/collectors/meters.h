// Measures a collector from outside. Work is CPU time, which hardly changes on a busy or stopped
// machine, and a check compares it only with other work measured in the same process.
#pragma once

#include <optional>

#include "harness/conformance/collectors/fixture.h"
#include "runtime/probes/probes.h"

namespace tare::conformance::collectors {

// Calls `on_hit`, which must outlive it, on each thread that hits a probe. It calls nothing if the
// probes are compiled out.
class ProbeListener {
 public:
  explicit ProbeListener(FunctionRef<void(const ProbeHit&)> on_hit);

 private:
  FunctionRef<void(const ProbeHit&)> on_hit_;
  std::optional<ProbeAttachment> attachment_;
};

struct CycleWork {
  std::uint64_t total_ns = 0;  // The CPU time of all threads.
  std::uint64_t paused_ns = 0;
  std::uint64_t longest_pause_ns = 0;
};

// Measures one requested collection. Pauses that fire no probes count for their whole length.
CycleWork measure_cycle(Fixture& fixture, AnyHeap& heap);

// Measures how far the process's resident memory has grown since this was made. It skips the check
// under a sanitizer, whose own memory would be counted.
class Footprint {
 public:
  Footprint();
  std::uint64_t growth_bytes() const;

 private:
  std::uint64_t start_bytes_;
};

// Keeps this thread, and those that it starts, on the CPU that it is on.
void confine_to_one_cpu();

inline double in_ms(std::uint64_t ns) { return static_cast<double>(ns) / 1e6; }

}  // namespace tare::conformance::collectors
