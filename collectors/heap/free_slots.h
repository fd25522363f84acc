// Finds the runs of free slots in a span that one thread owns. Markers may recolour the occupied
// slots meanwhile. The marks are read 64 at a time into a bitmap, so that most searches are one
// instruction, with no loop to mispredict.
#pragma once

#include <algorithm>
#include <bit>

#include "collectors/heap/address_map.h"

namespace tare::gc {

class FreeSlots {
 public:
  // Both give the first such slot in [from, end), or `end` if there is none. A slot that the caller
  // has taken may still count as free, so `from` must be past it.
  std::uint32_t first_free(Mark* marks, std::uint32_t from, std::uint32_t end) noexcept {
    return find(marks, 0, from, end);
  }
  std::uint32_t first_occupied(Mark* marks, std::uint32_t from, std::uint32_t end) noexcept {
    return find(marks, ~std::uint64_t{0}, from, end);
  }

 private:
  static constexpr std::uint32_t kWindowSlots = 64;
  static_assert(kMarksPerPage % kWindowSlots == 0);

  [[gnu::always_inline]] std::uint32_t find(Mark* marks, std::uint64_t flip, std::uint32_t from,
                                            std::uint32_t end) noexcept {
    while (from < end) {
      const std::uint32_t window_end = (from / kWindowSlots + 1) * kWindowSlots;
      if (window_end != window_end_) {
        window_end_ = window_end;
        free_ = free_among(marks + window_end - kWindowSlots);
      }
      if (const std::uint64_t hits = (free_ ^ flip) >> (from % kWindowSlots); hits != 0) {
        return std::min(end, from + static_cast<std::uint32_t>(std::countr_zero(hits)));
      }
      from = window_end;
    }
    return end;
  }

  static std::uint64_t free_among(Mark* window) noexcept {
    // Multiplying by this gathers the top bit of each byte into the top byte.
    constexpr std::uint64_t kGather = 0x0002040810204081;
    std::uint64_t occupied = 0;
#pragma GCC unroll 8
    for (unsigned word = 0; word < kWindowSlots / 8; ++word) {
      const std::uint64_t marks = load_marks(window + std::size_t{8} * word);
      // Marks are below 128, so adding 127 sets the top bit of each that isn't kFree.
      occupied |= ((marks + 127 * kEachMark) & 128 * kEachMark) * kGather >> 56 << (8 * word);
    }
    return ~occupied;
  }

  // All zeroes is a valid state, with no window read.
  std::uint64_t free_ = 0;
  std::uint32_t window_end_ = 0;
};

}  // namespace tare::gc
