// What the kernel's drivers count for the generic cache events, which differs from CPU to CPU.
#pragma once

#include <string>

#include "harness/counters/events/encoding.h"

namespace tare::counters {

// A title for perf's cache-misses or L1-dcache-load-misses on that core PMU; empty for any other
// event. Two machines' counts can be compared only if their titles are equal.
std::string cache_event_title(const Pmu& core, const KernelEvent& event, const Host& host);

}  // namespace tare::counters
