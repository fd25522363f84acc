// The model of one graph: what each vertex must hold, kept outside the collected heap.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

namespace tare::soak {

using VertexId = std::uint64_t;  // 0 stands for null.

struct VertexModel {
  std::vector<VertexId> edges;
  VertexId weak = 0;
  bool awaits_finalizer = false;
  bool found_dead = false;  // Its finalizer has run, or a weak reference to it has been cleared.
};

using Model = std::deque<VertexModel>;  // Indexed by VertexId.

// Prints "vertex ID WHAT", and aborts.
[[noreturn]] void fail(VertexId id, const char* what);
[[noreturn]] void fail(const char* what);

}  // namespace tare::soak
