// Maps any address inside an object to the object's start, size, layout and mark.
//
//   objects  | page 0 | page 1 | page 2 | ...    32 KiB each; a span is one or more
//   pages    | info 0 | info 1 | info 2 | ...    the same for every page of a span
//   marks    | 2 KiB  | 2 KiB  | 2 KiB  | ...    a byte per object, at the span's first page
//
// colours.h says what a mark means.
//
// A pointer may also be one past the end of an object. Most slots have a spare byte for that. A
// packed struct has none, so its end is the next slot's start, and once the struct has died that
// address may be anywhere in the heap. Such a pointer is harmless, because markers act only on a
// white mark, and every page that has ever been used resolves to a mark of its own or of its span.
#pragma once

#include <atomic>
#include <cstring>

#include "collectors/heap/colours.h"
#include "collectors/heap/size_classes.h"
#include "tare/layout.h"

namespace tare::gc {

inline constexpr std::size_t kMarksPerPage = kPageBytes / kLeastObjectBytes;

// Whether objects of this layout lie back to back. A spare word would add up to half to their size.
constexpr bool is_packed(const Layout& layout) noexcept {
  return layout.ends_in_scalar && layout.fixed_bytes >= kLeastObjectBytes &&
         layout.fixed_bytes % kWordBytes == 0;
}

// Eight marks at once, the first in the low byte.
using MarkWord [[gnu::may_alias]] = std::uint64_t;
inline constexpr std::uint64_t kEachMark = 0x0101010101010101;
static_assert(std::endian::native == std::endian::little);

inline Mark load_mark(Mark* mark) noexcept {
  return std::atomic_ref(*mark).load(std::memory_order_relaxed);
}
inline std::uint64_t load_marks(Mark* first) noexcept {
  return __atomic_load_n(reinterpret_cast<MarkWord*>(first), __ATOMIC_RELAXED);
}
inline void store_mark(Mark* mark, Mark colour) noexcept {
  std::atomic_ref(*mark).store(colour, std::memory_order_relaxed);
}

inline void fill_marks(Mark* first, std::size_t count, Mark mark) noexcept {
#ifdef __SANITIZE_THREAD__
  // A marker that follows a past-the-end pointer may read a free slot's mark during this fill.
  // Either value will do, but ThreadSanitizer would report a memset.
  for (std::size_t index = 0; index < count; ++index) store_mark(first + index, mark);
#else
  std::memset(first, mark, count);
#endif
}

// Written before the span's first object exists, and constant until its last is dead. A free page
// is its own first_page.
struct PageInfo {
  static constexpr unsigned kReciprocalShift = 40;

  const Layout* layout;  // Null if the objects hold no pointers.
  std::uint64_t object_bytes;
  std::uint64_t reciprocal;  // Divides an offset by object_bytes. 0 for a large object.
  std::uint32_t first_page;
  // The offset of an object's first pointer, which is the place to prefetch.
  std::uint32_t first_pointer;

  static constexpr std::uint64_t reciprocal_of(std::size_t object_bytes) noexcept {
    return (std::uint64_t{1} << kReciprocalShift) / object_bytes + 1;
  }
  // Whether `product`, an offset times the reciprocal, comes from the offset of an object's start.
  // Rounding leaves such a product a fractional part below 2^18; any other has at least 2^24.
  static constexpr bool is_whole(std::uint64_t product) noexcept {
    return static_cast<std::uint16_t>(product >> (kReciprocalShift - 16)) == 0;
  }
};

inline constexpr std::size_t kMostRacedBytes = 1024;

// Marks an object that was just seen white, and returns whether the caller should count and scan
// it. Two markers that race on a small object may both get true. That is harmless, and cheaper than
// preventing it.
inline bool blacken(Mark* mark, Mark black, const PageInfo& page) noexcept {
  if (page.object_bytes > kMostRacedBytes) [[unlikely]] {
    return std::atomic_ref(*mark).exchange(black, std::memory_order_relaxed) != black;
  }
  store_mark(mark, black);
  return true;
}

// A view of the three tables, which is cheap to copy into registers.
struct AddressMap {
  std::byte* objects;
  PageInfo* pages;
  Mark* marks;

  std::byte* start_of_page(std::uint32_t page) const noexcept {
    return objects + page * kPageBytes;
  }
  Mark* marks_of_span(std::uint32_t first_page) const noexcept {
    return marks + first_page * kMarksPerPage;
  }

  const PageInfo& page_of(const void* address) const noexcept {
    return pages[offset_of(address) >> kPageShift];
  }
  Mark* mark_of(const void* address, const PageInfo& page) const noexcept {
    return marks_of_span(page.first_page) + index_in_span(address, page);
  }
  std::byte* start_of_object(const void* address, const PageInfo& page) const noexcept {
    return start_of_page(page.first_page) + index_in_span(address, page) * page.object_bytes;
  }

  std::size_t offset_of(const void* address) const noexcept {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(objects);
  }
  std::size_t index_in_span(const void* address, const PageInfo& page) const noexcept {
    return (offset_of(address) - page.first_page * kPageBytes) * page.reciprocal >>
           PageInfo::kReciprocalShift;
  }
};

}  // namespace tare::gc
