// Tells a true count of 0 from a counter that never counts. A hypervisor may filter an event, which
// then opens and runs like any other, and always reads 0.
#pragma once

#include <cstdint>

#include "harness/counters/events/encoding.h"
#include "tare/metrics.h"

namespace tare::counters {

enum class Liveness : std::uint8_t {
  kCounts,   // It counted in the test.
  kSilent,   // It didn't, though the test is sure to cause its event.
  kUnknown,  // It didn't, but the test may not cause its event.
};

// Counts a loop that mispredicts branches and misses every cache. It takes about a millisecond.
Liveness test_liveness(const Encoding& counter);

inline constexpr const char* kSilentCounter =
    "it reads 0 even in a test that must cause it, as when a hypervisor filters the event: try "
    "--simulate";
inline constexpr const char* kUntestedZero =
    "tare can't cause this event to test it, so under a hypervisor a 0 may mean that it is "
    "filtered";

// For a hardware counter's metric whose value is 0: nulls it if the counter is silent. Returns
// whether it did.
inline bool null_if_silent(const Encoding& counter, Metric& metric) {
  const Liveness liveness = test_liveness(counter);
  if (liveness == Liveness::kSilent) {
    metric.value.reset();
    metric.note.clear();
    metric.reason = kSilentCounter;
  } else if (liveness == Liveness::kUnknown && !metric.note.ends_with(kUntestedZero)) {
    metric.note = join_notes(metric.note, kUntestedZero);
  }
  return liveness == Liveness::kSilent;
}

}  // namespace tare::counters
