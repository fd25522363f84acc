// How a program uses a collected heap, whichever collector runs it.
//
// The rules:
//  - make, safepoint, collect, fork and anything that blocks are safepoints. After one, a raw
//    address is stale: the object may have been moved or freed. Keep it in a Root, Pin or Global
//    (tare/roots.h), and mind that C++ doesn't order the arguments of a call.
//  - Every pointer field is read with load and written with store or copy.
//  - An address is no identity: don't hash it or order by it.
//  - A loop that doesn't allocate calls safepoint every few microseconds.
#pragma once

#include <cstring>
#include <limits>
#include <type_traits>

#include "tare/collector.h"

namespace tare {

// One OS thread's attachment to a collector.
template <Collector C>
struct HeapThread {
  HeapThread(World& world, C& collector) : thread(world), mutator(collector, thread) {}

  bool work_while_idle() noexcept {
    if constexpr (requires { mutator.work_while_idle(); }) {
      return mutator.work_while_idle();
    } else {
      return false;
    }
  }

  MutatorThread thread;
  typename C::Mutator mutator;
};

// A task's access to the heap. It follows a fiber from thread to thread, which is why it is passed
// as an argument and not kept in thread-local storage.
template <Collector C>
class Heap {
 public:
  using Mutator = typename C::Mutator;

  explicit Heap(World& world) : world_(world), stack_(world.stacks().acquire()) {}
  ~Heap() { world_.stacks().release(stack_); }
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  // The task may use the heap and its roots only between these two calls, made by its thread.
  void enter(HeapThread<C>& thread) noexcept {
    on_ = &thread;
    if constexpr (requires { mutator().enter_task(stack_); }) mutator().enter_task(stack_);
    on_->thread.stack = &stack_;
  }
  void leave() noexcept {
    on_->thread.stack = nullptr;
    if constexpr (requires { mutator().leave_task(stack_); }) mutator().leave_task(stack_);
  }

  [[gnu::always_inline]] void safepoint() noexcept { on_->thread.safepoint(); }
  void collect() { mutator().collect(); }
  // Collects, and gives the system what free memory the collector can. A safepoint.
  void release_memory() {
    collect();
    if constexpr (requires { mutator().release_memory(); }) mutator().release_memory();
  }

  // Offers the collector a few microseconds between two pieces of the program's work, which spares
  // the later ones their assists. Returns whether it used them. A safepoint.
  bool work_while_idle() noexcept { return on_->work_while_idle(); }

  template <class T>
  [[gnu::always_inline]] T* load(const Ptr<T>& field) noexcept {
    if constexpr (requires { mutator().load(&field.slot); }) {
      return static_cast<T*>(mutator().load(&field.slot));
    } else {
      return static_cast<T*>(field.slot);
    }
  }

  // `field` is part of the object `holder`.
  template <class T>
  [[gnu::always_inline]] void store(void* holder, Ptr<T>& field,
                                    std::type_identity_t<T>* value) noexcept {
    if constexpr (kHooksStores) {
      mutator().store(holder, &field.slot, value);
    } else {
      field.slot = value;
    }
  }

  // As memmove, into `holder`. It is no safepoint, so copy a large array in pieces.
  template <class T>
  void copy(void* holder, Ptr<T>* to, const Ptr<T>* from, std::size_t count) noexcept {
    if constexpr (requires { mutator().copy(holder, &to->slot, &from->slot, count); }) {
      mutator().copy(holder, &to->slot, &from->slot, count);
    } else if constexpr (kHooksStores || requires { mutator().load(&from->slot); }) {
      for (std::size_t step = 0; step < count; ++step) {
        const std::size_t index = to < from ? step : count - 1 - step;
        store(holder, to[index], load(from[index]));
      }
    } else {
      std::memmove(to, from, count * sizeof(Ptr<T>));
    }
  }

  // For a global, or a root of a task that is not running.
  void* load_root(void* const* slot) noexcept {
    if constexpr (requires { mutator().load_root(slot); }) {
      return mutator().load_root(slot);
    } else {
      return *slot;
    }
  }
  void store_root(void** slot, void* value) noexcept {
    if constexpr (requires { mutator().store_root(slot, value); }) {
      mutator().store_root(slot, value);
    } else {
      *slot = value;
    }
  }

  TaskId id() const noexcept { return stack_.task.load(std::memory_order_relaxed); }
  World& world() const noexcept { return world_; }
  RootStack& stack() const noexcept { return stack_; }
  // These two change when a fiber parks: don't keep them.
  MutatorThread& thread() const noexcept { return on_->thread; }
  Mutator& mutator() const noexcept { return on_->mutator; }

 private:
  static constexpr bool kHooksStores =
      requires(Mutator& hooks, void** slot) { hooks.store(*slot, slot, *slot); };

  HeapThread<C>* on_ = nullptr;
  World& world_;
  RootStack& stack_;
};

// The heap for a plain thread, which is one task for as long as this lives.
template <Collector C>
class ThreadHeap : private HeapThread<C>, public Heap<C> {
 public:
  ThreadHeap(World& world, C& collector) : HeapThread<C>(world, collector), Heap<C>(world) {
    this->enter(*this);
  }
  ~ThreadHeap() { this->leave(); }

  using Heap<C>::mutator;
  using Heap<C>::thread;
  using Heap<C>::work_while_idle;
};

// A new object, all zeroes. A safepoint. Throws OutOfMemory.
template <class T, class C>
  requires(!HasElements<T>)
[[gnu::always_inline]] inline T* make(Heap<C>& heap) {
  return static_cast<T*>(heap.mutator().template allocate<kLayoutOf<T>>(sizeof(T)));
}

// Likewise, followed by `count` elements.
template <HasElements T, class C>
[[gnu::always_inline]] inline T* make(Heap<C>& heap, std::size_t count) {
  constexpr const Layout& kLayout = kLayoutOf<T>;
  if (count > std::numeric_limits<std::size_t>::max() / 4 / kLayout.element_bytes) [[unlikely]] {
    throw OutOfMemory();
  }
  return static_cast<T*>(heap.mutator().template allocate<kLayoutOf<T>>(
      kLayout.fixed_bytes + count * kLayout.element_bytes));
}

template <class E, class C>
[[gnu::always_inline]] inline Array<E>* make_array(Heap<C>& heap, std::size_t size) {
  auto* array = make<Array<E>>(heap, size);
  array->size = size;
  return array;
}

// The object that an interior pointer points into, as the `holder` of a store for one.
template <class T, class C>
  requires(C::kPromises.interior_pointers)
T* start_of(Heap<C>& heap, void* address) noexcept {
  return static_cast<T*>(heap.mutator().start_of(address));
}

}  // namespace tare
