#include "runtime/mutators/global_roots.h"

namespace tare {

GlobalRoots::Slot& GlobalRoots::acquire() {
  const std::lock_guard lock(mutex_);
  if (released_.empty()) released_.push_back(&slots_.append());
  Slot& slot = *released_.back();
  released_.pop_back();
  if (!is_root(slot)) std::atomic_ref(slot.object).store(nullptr, std::memory_order_relaxed);
  slot.root_through_epoch.store(kInUse, std::memory_order_release);
  return slot;
}

void GlobalRoots::release(Slot& slot) {
  const std::lock_guard lock(mutex_);
  slot.root_through_epoch.store(epoch_.load(std::memory_order_relaxed), std::memory_order_release);
  released_.push_back(&slot);
}

// This races with stores outside a marking, which are not atomic. Either value will do for a hint.
[[gnu::no_sanitize("thread")]] std::uintptr_t GlobalRoots::sum_of_addresses() noexcept {
  std::uintptr_t sum = 0;
  for (std::size_t index = 0; index < size(); ++index) {
    const Slot& slot = slots_[index];
    if (slot.root_through_epoch.load(std::memory_order_relaxed) != kInUse) continue;
    sum += reinterpret_cast<std::uintptr_t>(static_cast<void* const volatile&>(slot.object));
  }
  return sum;
}

}  // namespace tare
