// References that keep nothing alive, for collectors that promise weak_references.
#pragma once

#include "tare/roots.h"

namespace tare {

// An object in the heap like any other: keep it in a field or a root. Its target never changes,
// except to null, once a collection finds that no root leads to it. That happens before the
// finalizers which that collection makes due can run, and is final. An object whose finalizer was
// due already counts as a root.
template <class T>
struct Weak {
  void* target;  // The collector's own: use load_weak.
};

// `target` is the start of an object. A safepoint. Throws OutOfMemory.
template <class T, class C>
  requires(C::kPromises.weak_references)
Weak<T>* make_weak(Heap<C>& heap, T* target) {
  const Root<T> kept(heap, target);
  auto* weak = make<Weak<T>>(heap);
  if (kept.get() != nullptr) heap.mutator().init_weak(&weak->target, kept.get());
  return weak;
}

// The target or null. Like any address, it needs a root to outlast a safepoint.
template <class T, class C>
  requires(C::kPromises.weak_references)
T* load_weak(Heap<C>& heap, Weak<T>* weak) noexcept {
  return static_cast<T*>(heap.mutator().load_weak(&weak->target));
}

}  // namespace tare
