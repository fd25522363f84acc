#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <mutex>
#include <vector>

#include "runtime/mutators/stable_array.h"

namespace tare {

// Roots that belong to no task.
//
// Any thread may destroy a global, with no barrier. That could hide the global's object from a
// concurrent collector: a task whose stack has been scanned loads the object, and the global is
// destroyed before the globals are scanned. So a released slot keeps its object, and stays a root,
// until the next pause. A collector must therefore visit the globals between the pause that starts
// its cycle and the next pause.
class GlobalRoots {
 public:
  struct Slot {
    void* object = nullptr;
    std::atomic<std::uint64_t> root_through_epoch{0};
  };

  // The slot may still hold a live object: overwrite it through the collector's store_root.
  // Call from a running mutator.
  Slot& acquire();
  void release(Slot& slot);

  // Calls visit(void** slot) for the roots among the slots [first, last). Safe beside acquire and
  // release if `visit` loads atomically.
  template <class Visit>
  void for_each_slot(std::size_t first, std::size_t last, Visit&& visit) {
    for (std::size_t index = first; index < last; ++index) {
      if (is_root(slots_[index])) visit(&slots_[index].object);
    }
  }
  template <class Visit>
  void for_each_slot(Visit&& visit) {
    for_each_slot(0, size(), visit);
  }
  std::size_t size() const noexcept { return slots_.size(); }
  // The sum of the addresses that the globals hold, as a hint of whether they have changed. Any
  // thread may call it at any time.
  std::uintptr_t sum_of_addresses() noexcept;

  // Makes the slots released so far stop being roots. Called by each pause.
  void drop_released() noexcept { epoch_.fetch_add(1, std::memory_order_relaxed); }

 private:
  friend class ForkRegistration;

  static constexpr std::uint64_t kInUse = std::numeric_limits<std::uint64_t>::max();

  bool is_root(const Slot& slot) const noexcept {
    // Pairs with the release in acquire(): a slot seen in use no longer holds a dead object.
    return slot.root_through_epoch.load(std::memory_order_acquire) >=
           epoch_.load(std::memory_order_relaxed);
  }

  std::atomic<std::uint64_t> epoch_{1};  // Changes only while the world is stopped.
  std::mutex mutex_;                     // Guards released_, and appends.
  std::vector<Slot*> released_;
  StableArray<Slot> slots_;
};

}  // namespace tare
