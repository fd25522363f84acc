// Puts a trace's events in order, in bounded memory.
#pragma once

#include <cstdint>
#include <memory>

#include "runtime/base/function_ref.h"
#include "tracers/compact/reader/trace_index.h"

namespace tare::compact {

using RawVisitor = FunctionRef<void(const RawEvent&)>;

// Gives events in order of time, keeping each lane's own order.
class EventsByTime {
 public:
  EventsByTime(const TraceFile& file, const TraceIndex& index);
  EventsByTime(const EventsByTime&) = delete;
  ~EventsByTime();

  // Null at the end. The event is valid until the next call.
  const RawEvent* next();

 private:
  struct Lanes;
  std::unique_ptr<Lanes> lanes_;
};

// Visits events by rising key, and within a key in order of time. What doesn't fit in
// `memory_bytes` is sorted through a temporary file.
void group_by_key(const TraceFile& file, const TraceIndex& index,
                  FunctionRef<std::uint64_t(const RawEvent&)> key_of, std::size_t memory_bytes,
                  RawVisitor visit);

}  // namespace tare::compact
