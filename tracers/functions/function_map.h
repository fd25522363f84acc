// A cache from a function's address to its code in the trace. It takes no lock, and zeroed memory
// is an empty one. Each slot is one word, so a reader sees all of an entry or none of it. Any entry
// may be dropped: the function is then looked up again, and the dictionary gives it the same code.
#pragma once

#include <cstdint>

#include "tracers/compact/shared_word.h"

namespace tare::functions {

// Besides a code, these are what the map may say of a function.
inline constexpr std::uint32_t kUnknown = 0;
inline constexpr std::uint32_t kLeftOut = 1;
// Added to the code of a function that has been seen to call __return__.
inline constexpr std::uint32_t kReportsReturns = 1U << 16;

// Neighbours in the program are neighbours in a table, so they share cache lines. A collision
// moves on by this many slots, which is odd, and far enough to leave that neighbourhood.
inline constexpr std::size_t kProbeStride = 40'503;
inline constexpr int kMostProbes = 64;

class FunctionMap {
 public:
  [[gnu::always_inline]] std::uint32_t find(std::uintptr_t function) const noexcept {
    const std::uint64_t value = compact::load_acquire(slots_[home(function)]) ^ key(function);
    if (value < kValueLimit) [[likely]]
      return value;
    const std::uint64_t other = compact::load_acquire(slots_[place(function)]) ^ key(function);
    return other < kValueLimit ? other : kUnknown;
  }

  // If two threads pick one slot, the entry of the first is dropped.
  [[gnu::always_inline]] void set(std::uintptr_t function, std::uint32_t value) noexcept {
    compact::store_release(slots_[place(function)], key(function) | value);
  }

  // Drops every function whose address is not from `start` to below `end`.
  void keep_only(std::uintptr_t start, std::uintptr_t end) noexcept {
    for (std::uint64_t& slot : slots_) {
      const std::uint64_t entry = compact::load_relaxed(slot);
      if (entry != 0 && entry - key(start) >= key(end - start)) compact::store_relaxed(slot, 0);
    }
  }

 private:
  static constexpr std::size_t kSlots = 1 << 18;
  static constexpr std::uint64_t kValueLimit = 2 * kReportsReturns;

  // Keeps 47 bits of the address.
  static std::uint64_t key(std::uintptr_t function) noexcept { return function * kValueLimit; }
  static std::size_t home(std::uintptr_t function) noexcept { return function / 16 % kSlots; }

  // The slot that the function has, or should take.
  [[gnu::always_inline]] std::size_t place(std::uintptr_t function) const noexcept {
    std::size_t slot = home(function);
    for (int probes = 0; probes < kMostProbes; ++probes) {
      const std::uint64_t entry = compact::load_relaxed(slots_[slot]);
      if (entry == 0 || (entry ^ key(function)) < kValueLimit) break;
      slot = (slot + kProbeStride) % kSlots;
    }
    return slot;
  }

  std::uint64_t slots_[kSlots];  // NOLINT(modernize-avoid-c-arrays): indexing must call nothing.
};

}  // namespace tare::functions
