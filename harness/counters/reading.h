// Turns the kernel's readings into metrics.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "harness/counters/events/open.h"
#include "runtime/base/thread_role.h"
#include "tare/metrics.h"

namespace tare::counters {

// One counter's sum over events and threads.
struct Tally {
  double count = 0;
  double wanted_ns = 0;   // The time for which it should have counted,
  double counted_ns = 0;  // and for which it did.
  bool has_events = false;

  void add(const Encoding& counter, const Reading& first, const Reading& last);
};

struct RoleTallies {
  std::array<Tally, 3> of;

  Tally& operator[](ThreadRole role) { return of.at(static_cast<std::size_t>(role)); }
  const Tally& operator[](ThreadRole role) const { return of.at(static_cast<std::size_t>(role)); }
};

// The total, scaled up if the counter had to share the PMU. Then, unless that is null or of the
// whole system, its parts: mutator_NAME, collector_NAME and, if it has threads, tracer_NAME. A
// hardware counter's total of 0 is null if a test shows that the counter never counts.
std::vector<Metric> counted(const Encoding& counter, const RoleTallies& tallies);

Metric not_counted(const Encoding& counter, std::string reason);

}  // namespace tare::counters
