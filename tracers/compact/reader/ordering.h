// Puts a trace's events in order, in bounded memory.
#pragma once

#include <cstdint>

#include "runtime/base/function_ref.h"
#include "tracers/compact/reader/trace_index.h"

namespace tare::compact {

using RawVisitor = FunctionRef<void(const RawEvent&)>;

// Times never fall, and each lane keeps its own order.
void merge_by_time(const TraceFile& file, const TraceIndex& index, RawVisitor visit);

// By rising key, and otherwise as merge_by_time(). What won't fit `memory_bytes` goes to a file.
void group_by_key(const TraceFile& file, const TraceIndex& index,
                  FunctionRef<std::uint64_t(const RawEvent&)> key_of, std::size_t memory_bytes,
                  RawVisitor visit);

}  // namespace tare::compact
