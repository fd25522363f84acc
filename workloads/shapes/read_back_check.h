#pragma once

#include <cstdint>

#include "tare/workload.h"

namespace tare::shapes {

using ReadBack = FunctionRef<TraceTotals(TraceVisitor)>;
using WasEmitted = FunctionRef<bool(const TraceRecord&)>;

// Throws CheckFailure unless every record is one that was emitted, and the tracer's totals account
// for all `emitted` events.
void check_read_back(ReadBack read_back, std::uint64_t emitted, WasEmitted was_emitted);

// Calls check_read_back if the tracer promises to record and is switched on.
template <Tracer T>
void check_trace(T& tracer, const Settings& settings, std::uint64_t emitted,
                 WasEmitted was_emitted) {
  if (!T::kPromises.records || is_switched_off(settings)) return;
  check_read_back([&](TraceVisitor visit) { return tracer.read_back(visit); }, emitted,
                  was_emitted);
}

}  // namespace tare::shapes
