// Handles that keep an object alive across safepoints, and follow it if it moves.
#pragma once

#include <cassert>

#include "tare/heap.h"

namespace tare {

// A local variable of one task. Roots are destroyed in the reverse order of construction.
template <class T>
class Root {
 public:
  template <class C>
  [[gnu::always_inline]] explicit Root(Heap<C>& heap, T* object = nullptr) noexcept
      : slot_{object, heap.stack().top}, stack_(heap.stack()) {
// The destructor takes the address back, on paths that GCC can't always follow.
#pragma GCC diagnostic push
#if !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
    stack_.top = &slot_;
#pragma GCC diagnostic pop
  }
  [[gnu::always_inline]] ~Root() {
    assert(stack_.top == &slot_);
    stack_.top = slot_.below;
  }
  Root(const Root&) = delete;
  Root& operator=(const Root&) = delete;

  T* get() const noexcept { return static_cast<T*>(slot_.object); }
  T* operator->() const noexcept { return get(); }
  T& operator*() const noexcept { return *get(); }
  void set(T* object) noexcept { slot_.object = object; }

  // For another task to use with load_root and store_root while this one is parked.
  void** slot() noexcept { return &slot_.object; }

 private:
  RootSlot slot_;
  RootStack& stack_;
};

// A root whose object stays where it is, so that its address can be given to the kernel.
template <class T, Collector C>
class Pin {
 public:
  Pin(Heap<C>& heap, T* object) noexcept : heap_(heap), root_(heap, object) {
    if constexpr (kHooksPins) heap_.mutator().pin(object);
  }
  ~Pin() {
    if constexpr (kHooksPins) heap_.mutator().unpin(get());
  }
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;

  T* get() const noexcept { return root_.get(); }
  T* operator->() const noexcept { return get(); }

 private:
  static constexpr bool kHooksPins =
      requires(typename C::Mutator& hooks, void* object) { hooks.pin(object); };

  Heap<C>& heap_;
  Root<T> root_;
};

// A root that any task may use, given the synchronisation that a plain variable would need. Any
// thread may destroy it.
template <class T>
class Global {
 public:
  template <class C>
  explicit Global(Heap<C>& heap, T* object = nullptr)
      : globals_(heap.world().globals()), slot_(globals_.acquire()) {
    set(heap, object);
  }
  ~Global() { globals_.release(slot_); }
  Global(const Global&) = delete;
  Global& operator=(const Global&) = delete;

  template <class C>
  T* get(Heap<C>& heap) const noexcept {
    return static_cast<T*>(heap.load_root(&slot_.object));
  }
  template <class C>
  void set(Heap<C>& heap, T* object) noexcept {
    heap.store_root(&slot_.object, object);
  }

 private:
  GlobalRoots& globals_;
  GlobalRoots::Slot& slot_;
};

}  // namespace tare
