#include "collectors/heap/page_allocator.h"

namespace tare::gc {

std::optional<std::uint32_t> PageAllocator::take(std::uint32_t count, std::uint32_t end) {
  std::uint32_t& hint = search_from_[std::min(count, kMostSmallSpanPages) - 1];
  for (std::uint32_t first = hint;;) {
    first = find(false, first, std::max(first, end));
    if (count <= kMostSmallSpanPages) hint = first;
    if (first > end || count > end - first) return std::nullopt;
    const std::uint32_t obstacle = find(true, first, first + count);
    if (obstacle == first + count) {
      taken_.resize(std::max<std::size_t>(taken_.size(), obstacle / 64 + 1));
      flip(first, count);
      return first;
    }
    first = obstacle;
  }
}

void PageAllocator::give_back(std::uint32_t first, std::uint32_t count) noexcept {
  flip(first, count);
  for (std::uint32_t before = 0; before < kMostSmallSpanPages; ++before) {
    search_from_[before] = std::min(search_from_[before], first - std::min(first, before));
  }
}

std::uint32_t PageAllocator::find(bool taken, std::uint32_t from,
                                  std::uint32_t end) const noexcept {
  for (; from < end; from = (from | 63) + 1) {
    const std::uint64_t word = from / 64 < taken_.size() ? taken_[from / 64] : 0;
    if (const std::uint64_t hits = (taken ? word : ~word) >> (from % 64); hits != 0) {
      return std::min(end, from + static_cast<std::uint32_t>(std::countr_zero(hits)));
    }
  }
  return end;
}

void PageAllocator::flip(std::uint32_t first, std::uint32_t count) noexcept {
  while (count != 0) {
    const std::uint32_t bits = std::min(count, 64 - first % 64);
    taken_[first / 64] ^= ~std::uint64_t{0} >> (64 - bits) << (first % 64);
    first += bits;
    count -= bits;
  }
}

}  // namespace tare::gc
