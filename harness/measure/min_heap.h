// `heap=min` and its multiples.
//
// A repetition of a cell with `heap=min` is a whole search. A limit works if the process finishes
// in it, and takes at most ten times as long as with no limit: close to its least heap, a collector
// may run almost without end. The search halves or doubles the limit until it has one that works
// and one that doesn't, and then bisects.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/measure/summary/summary.h"
#include "runtime/base/function_ref.h"

namespace tare::measure {

struct TriedProcess {
  launch::Repetition result;
  double seconds = 0;
};

// Returns the process that ran in the smallest heap, with min_heap_bytes added, or else one that
// went wrong for another reason than its heap. No limit above `most_bytes` is tried.
launch::Repetition search_min_heap(const PlannedCell& planned, std::uint64_t most_bytes,
                                   FunctionRef<TriedProcess(const PlannedCell&)> run);

// The least heap that any of the group's searches found.
std::optional<double> least_heap_bytes(const std::vector<std::size_t>& group,
                                       const std::vector<Measurements>& measured);

}  // namespace tare::measure
