#pragma once

#include <array>
#include <optional>
#include <vector>

#include "collectors/heap/size_classes.h"

namespace tare::gc {

// Hands out runs of pages, lowest first, which keeps the heap dense. Not thread-safe.
class PageAllocator {
 public:
  // Takes `count` consecutive free pages below page `end`, and returns the first.
  std::optional<std::uint32_t> take(std::uint32_t count, std::uint32_t end);
  void give_back(std::uint32_t first, std::uint32_t count) noexcept;
  bool all_free(std::uint32_t first, std::uint32_t count) const noexcept {
    return find(true, first, first + count) == first + count;
  }

 private:
  // The first page in [from, end) that is taken if `taken`, or free if not; `end` if there is none.
  std::uint32_t find(bool taken, std::uint32_t from, std::uint32_t end) const noexcept;
  void flip(std::uint32_t first, std::uint32_t count) noexcept;

  std::vector<std::uint64_t> taken_;  // A bit per page. Pages past its end are free.
  // No run of i + 1 free pages starts below search_from_[i].
  std::array<std::uint32_t, kMostSmallSpanPages> search_from_{};
};

}  // namespace tare::gc
