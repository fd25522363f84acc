// Code that runs once an object is unreachable, for collectors that promise finalizers.
//
// A collection makes a finalizer due, and keeps its object and all that it points to. The program
// chooses where due finalizers run, by calling run_finalizers. Those that fall due together run in
// any order, cycles included. Each runs once, and may make its object reachable again.
#pragma once

#include <cstring>

#include "runtime/probes/probes.h"
#include "tare/roots.h"

namespace tare {

// Has `finalize(heap, root)` called, with a Heap<C>& and a const Root<T>&. `object` is the start of
// an object that has no finalizer waiting. What `finalize` captures is no root.
template <class T, class C, class Finalize>
  requires(C::kPromises.finalizers)
void add_finalizer(Heap<C>& heap, T* object, Finalize finalize) {
  static_assert(
      std::is_trivially_copyable_v<Finalize> && sizeof(Finalize) <= sizeof(Finalizer::captures),
      "a finalizer may capture two references, pointers or integers");
  Finalizer finalizer{.call = [](void* runner, const Finalization& due) {
    Heap<C>& on = *static_cast<Heap<C>*>(runner);
    const Root<T> root(on, static_cast<T*>(due.object));
    std::array<std::byte, sizeof(Finalize)> bytes;
    std::memcpy(bytes.data(), due.finalizer.captures.data(), bytes.size());
    std::bit_cast<Finalize>(bytes)(on, root);
  }};
  if constexpr (!std::is_empty_v<Finalize>) {
    std::memcpy(finalizer.captures.data(), &finalize, sizeof(Finalize));
  }
  heap.mutator().add_finalizer(object, finalizer);
}

// Runs those that are due, on this task, and returns how many. A safepoint. If one throws, the rest
// stay due.
template <class C>
  requires(C::kPromises.finalizers)
std::size_t run_finalizers(Heap<C>& heap) {
  std::size_t count = 0;
  while (const std::optional<Finalization> due = heap.mutator().take_finalization()) {
    due->finalizer.call(&heap, *due);
    ++count;
    heap.safepoint();
  }
  if (count != 0) TARE_PROBE(gc__finalizer);
  return count;
}

}  // namespace tare
