// Puts a trace's events in order, in bounded memory.
#pragma once

#include <cstdint>

#include "runtime/base/function_ref.h"
#include "tracers/compact/reader/trace_index.h"

namespace tare::compact {

using RawVisitor = FunctionRef<void(const RawEvent&)>;

// Visits events in order of time, keeping each lane's own order.
void merge_by_time(const TraceFile& file, const TraceIndex& index, RawVisitor visit);

// Visits events by rising key, and within a key as merge_by_time() does. What doesn't fit in
// `memory_bytes` is sorted through a temporary file.
void group_by_key(const TraceFile& file, const TraceIndex& index,
                  FunctionRef<std::uint64_t(const RawEvent&)> key_of, std::size_t memory_bytes,
                  RawVisitor visit);

}  // namespace tare::compact
