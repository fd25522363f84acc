// Sizes go up by a word to 128 bytes, then by eighths of a power of two.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace tare::gc {

inline constexpr unsigned kPageShift = 15;
inline constexpr std::size_t kPageBytes = std::size_t{1} << kPageShift;
// A huge page.
inline constexpr std::size_t kChunkBytes = std::size_t{2} << 20;
inline constexpr std::size_t kLeastObjectBytes = 16;
// An object of this size or more has a span to itself.
inline constexpr std::size_t kMostSmallBytes = std::size_t{64} << 10;
inline constexpr std::uint32_t kMostSmallSpanPages = 8;

// The smallest class with room for `bytes` and one more, which a pointer past the end points to.
[[gnu::always_inline]] constexpr std::uint32_t size_class_of(std::size_t bytes) noexcept {
  const std::size_t last = std::max(bytes, kLeastObjectBytes - 1);
  const auto shift = static_cast<std::uint32_t>(std::bit_width(last | 64)) - 4;
  return (shift - 3) * 8 + static_cast<std::uint32_t>(last >> shift) - 1;
}

[[gnu::always_inline]] constexpr std::size_t bytes_of_class(std::uint32_t size_class) noexcept {
  const std::size_t step = size_class + 1;
  return step < 16 ? (step + 1) * 8 : (step % 8 + 9) << (step / 8 + 2);
}

inline constexpr std::uint32_t kSizeClasses = size_class_of(kMostSmallBytes - 1) + 1;

// The fewest pages for a span that wastes at most a sixteenth, or else the count that wastes least.
constexpr std::uint32_t span_pages_for(std::size_t object_bytes) noexcept {
  const auto spare = [&](std::uint32_t pages) { return pages * kPageBytes % object_bytes / pages; };
  std::uint32_t best = 1;
  for (std::uint32_t pages = 2; pages <= kMostSmallSpanPages; ++pages) {
    if (spare(best) <= kPageBytes / 16) break;
    if (spare(pages) < spare(best)) best = pages;
  }
  return best;
}

}  // namespace tare::gc
