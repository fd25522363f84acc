#pragma once

#include "tracers/compact/adapter/compact_tracer.h"

namespace tare {

// The baseline for retention. It differs from compact only in that each CPU has a fixed, equal
// share of the pages and overwrites its own oldest, as ftrace does, however idle the others are.
struct RingTracer : BasicCompactTracer<compact::Policy{.rings = true}> {
  static constexpr std::string_view kSummary = "compact's encoding in fixed per-CPU rings";
  using BasicCompactTracer::BasicCompactTracer;
};
static_assert(Tracer<RingTracer>);

}  // namespace tare
