// How a type in the collected heap describes its pointers:
//
//   struct Node {
//     Ptr<Node> next;
//     std::uint32_t size;
//     using Element = Ptr<Node>;  // Optional: an inline array of these follows the struct.
//     static constexpr PointerMask pointers() { return pointers_at({offsetof(Node, next)}); }
//   };
//
// A type with no pointers() has none. No constructor or destructor runs: objects start as zeroes,
// and a collector may move them with memcpy.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

namespace tare {

inline constexpr std::size_t kWordBytes = sizeof(void*);

// Bit i is set if word i is a pointer, so a struct's pointers lie in its first 64 words.
using PointerMask = std::uint64_t;

constexpr PointerMask pointers_at(std::initializer_list<std::size_t> offsets) {
  PointerMask mask = 0;
  for (const std::size_t offset : offsets) mask |= PointerMask{1} << (offset / kWordBytes);
  return mask;
}

// A pointer field: null, the start of an object or, if the collector promises interior_pointers,
// any byte of one. Use load and store from tare/heap.h.
template <class T>
struct Ptr {
  void* slot;
  static constexpr PointerMask pointers() { return 1; }
};

struct Layout {
  std::uint32_t fixed_bytes = 0;  // The struct, padded to where its elements start.
  PointerMask fixed_pointers = 0;
  std::uint32_t element_bytes = 0;  // 0 if there is no inline array.
  PointerMask element_pointers = 0;
  // A small struct whose last member is no array, so a pointer one past its end is unlikely.
  bool ends_in_scalar = false;

  constexpr bool has_pointers() const noexcept { return (fixed_pointers | element_pointers) != 0; }

  // Calls visit(void** slot) for each pointer field of an object of `bytes`.
  template <class Visit>
  void for_each_slot(void* object, std::size_t bytes, Visit&& visit) const {
    const auto visit_masked = [&](std::size_t offset, PointerMask mask) {
      void** words = static_cast<void**>(object) + offset / kWordBytes;
      for (; mask != 0; mask &= mask - 1) visit(words + std::countr_zero(mask));
    };
    visit_masked(0, fixed_pointers);
    if (element_pointers == 0) return;
    for (std::size_t at = fixed_bytes; at + element_bytes <= bytes; at += element_bytes) {
      visit_masked(at, element_pointers);
    }
  }
};

template <class T>
concept HasElements = requires { typename T::Element; };

template <class T>
constexpr PointerMask pointers_of() {
  static_assert(std::is_trivially_copyable_v<T>, "a collector may move an object with memcpy");
  static_assert(alignof(T) <= kWordBytes, "objects are aligned to a word");
  if constexpr (requires { T::pointers(); }) {
    return T::pointers();
  } else {
    return 0;
  }
}

// Initialises anything but an array or an aggregate, whose members then take one each.
struct AnyScalar {
  template <class T>
    requires(!std::is_aggregate_v<T>)
  operator T() const;  // NOLINT(google-explicit-constructor)
};

// Tries a list of two in braces at each place of T's initialiser. Only an array or a nested struct
// accepts one, and it is the last member if nothing can follow it.
template <class T, class... Before>
constexpr bool ends_in_scalar() {
  using Any = AnyScalar;
  constexpr bool kTakesList = requires { T{Before{}..., {Any{}, Any{}}}; };
  constexpr bool kTakesMore = requires { T{Before{}..., {Any{}, Any{}}, Any{}}; };
  if constexpr (kTakesList && !kTakesMore) {
    return false;
  } else if constexpr (requires { T{Before{}..., Any{}}; }) {
    return ends_in_scalar<T, Before..., Any>();
  } else {
    // A member that can't be tried, such as an empty struct, hides those after it.
    constexpr bool kComplete = requires { T{Before{}...}; };
    constexpr bool kHasMore = requires { T{Before{}..., {}}; };
    return kComplete && !kHasMore;
  }
}

template <class T>
constexpr bool is_small_and_ends_in_scalar() {
  constexpr std::size_t kMostBytes = 128;
  if constexpr (sizeof(T) <= kMostBytes && std::is_class_v<T> && std::is_aggregate_v<T>) {
    return ends_in_scalar<T>();
  } else {
    return false;
  }
}

template <class T>
inline constexpr Layout kLayoutOf{.fixed_bytes = sizeof(T),
                                  .fixed_pointers = pointers_of<T>(),
                                  .ends_in_scalar = is_small_and_ends_in_scalar<T>()};

template <HasElements T>
inline constexpr Layout kLayoutOf<T>{.fixed_bytes = (sizeof(T) + alignof(typename T::Element) - 1) /
                                                    alignof(typename T::Element) *
                                                    alignof(typename T::Element),
                                     .fixed_pointers = pointers_of<T>(),
                                     .element_bytes = sizeof(typename T::Element),
                                     .element_pointers = pointers_of<typename T::Element>()};

// The inline array that follows `object`.
template <HasElements T>
typename T::Element* elements(T* object) noexcept {
  return reinterpret_cast<typename T::Element*>(reinterpret_cast<std::byte*>(object) +
                                                kLayoutOf<T>.fixed_bytes);
}

// The usual object with an inline array. The code that allocates one must set its size.
template <class E>
struct Array {
  using Element = E;
  std::uint64_t size;

  E& operator[](std::size_t index) noexcept { return elements(this)[index]; }
};

}  // namespace tare
