#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/base/cpu.h"
#include "tracers/compact/fields.h"

#if defined(TARE_X86_64) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define TARE_COMPACT_SCANS_STRINGS 1
#include <emmintrin.h>
#endif

namespace tare::compact {

// Like c_string_field(), but for a text longer than kShortStringBytes it gives any size above that.
//
// It makes no call, which would cost as much as the rest of an event. Like the C library's strnlen,
// it loads aligned blocks, each of which has a byte that may be read. So it never touches a page
// that printf would not.
[[gnu::always_inline]] inline CStringField short_c_string(const char* text,
                                                          std::size_t limit) noexcept {
#ifdef TARE_COMPACT_SCANS_STRINGS
  if (text == nullptr || limit == 0) [[unlikely]]
    return {text, 0};
  const auto zeros_at = [](std::uintptr_t block) -> unsigned {
    return _mm_movemask_epi8(
        _mm_cmpeq_epi8(*reinterpret_cast<const __m128i*>(block), _mm_setzero_si128()));
  };
  const auto start = reinterpret_cast<std::uintptr_t>(text);
  unsigned zeros = zeros_at(start - start % 16) >> start % 16;
  std::size_t size = 0;
  for (std::size_t next = 16 - start % 16; zeros == 0; next += 16) {
    if (next >= limit) return {text, limit};
    if (next > kShortStringBytes) [[unlikely]]
      return {text, next};
    zeros = zeros_at(start + next);
    size = next;
  }
  return {text, std::min(size + __builtin_ctz(zeros), limit)};
#else
  return c_string_field(text, std::min(limit, kShortStringBytes + 1));
#endif
}

}  // namespace tare::compact
