// Each shadow stack is scanned once a cycle, by whichever thread claims it first.
//
// A stack's collector_word is four times the number of the cycle that last scanned it, plus
// kClaimed while the scan is to come or under way, or kChanged if the insertion barrier has to scan
// it again. Cycle numbers wrap round without reaching 0, which is the word of a stack that has
// never been scanned.
#pragma once

#include "collectors/heap/waiting.h"
#include "runtime/mutators/root_stack.h"

namespace tare::gc {

// Loads a slot that a mutator may be writing. Pairs with the release in the write barrier, so that
// a marker that finds a new object also sees its PageInfo and its black mark.
inline void* load_shared(void* const* slot) noexcept {
  return __atomic_load_n(slot, __ATOMIC_ACQUIRE);
}

class StackClaims {
 public:
  explicit StackClaims(std::uint64_t cycle) noexcept
      : scanned_(static_cast<std::uint32_t>((cycle % kCycleNumbers + 1) * 4)) {}

  // Acquires the scanner's reads, which must come before the task's next writes.
  bool is_scanned(const RootStack& stack) const noexcept {
    return (stack.collector_word.load(std::memory_order_acquire) & ~kChanged) == scanned_;
  }

  // Flags a scanned stack for another scan. Called for the thread that ran its task.
  void note_changed(RootStack& stack) const noexcept {
    stack.collector_word.store(scanned_ + kChanged, std::memory_order_release);
  }
  bool has_changed(const RootStack& stack) const noexcept {
    return stack.collector_word.load(std::memory_order_relaxed) == scanned_ + kChanged;
  }

  bool try_claim(RootStack& stack) const noexcept {
    std::uint32_t word = stack.collector_word.load(std::memory_order_relaxed);
    return (word & ~(kClaimed | kChanged)) != scanned_ &&
           stack.collector_word.compare_exchange_strong(word, scanned_ + kClaimed,
                                                        std::memory_order_relaxed);
  }

  // Calls visit(void* object) for each root of a claimed stack that isn't null.
  template <class Visit>
  void scan(RootStack& stack, Visit&& visit) const noexcept {
    stack.for_each_slot([&](void** slot) {
      if (void* object = load_shared(slot)) visit(object);
    });
    stack.collector_word.store(scanned_, std::memory_order_release);
  }

 private:
  static constexpr std::uint32_t kClaimed = 1;
  static constexpr std::uint32_t kChanged = 2;
  static constexpr std::uint32_t kCycleNumbers = (1U << 30) - 1;

  std::uint32_t scanned_;
};

}  // namespace tare::gc
