// Turns each argument of an event into one of the few types that are stored.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

#include "tracers/compact/client.h"
#include "tracers/compact/format.h"

namespace tare::compact {

template <Type kKind, std::unsigned_integral Bits>
struct Scalar {
  static constexpr Type kType = kKind;
  Bits bits;
};

// Two words, so that it stays in registers even though a slow path takes it by value.
template <Type kKind, bool kMayBeNull = false>
struct Blob {
  static constexpr Type kType = kKind;
  const void* data;
  std::size_t size;

  [[gnu::always_inline]] bool is_null() const noexcept { return kMayBeNull && data == nullptr; }
};

// From a char*. Unlike a string_view, that is shown as (null) if it has no data.
using CStringField = Blob<Type::kString, true>;

// Scalars that the caller has already put end to end, in at most kShortStringBytes bytes. The site
// gives their types. They are read as whole words, because a load that spans several recent stores
// has to wait for them to reach the cache.
struct Packed {
  static constexpr Type kType = Type::kBytes;  // As its size varies.
  const std::uint64_t* words;
  std::size_t size;
};

constexpr bool is_integer(Type type) noexcept { return type <= Type::kI64; }

// Reads no more than `limit` bytes of the text, which may be null.
[[gnu::always_inline]] inline CStringField c_string_field(const char* text,
                                                          std::size_t limit) noexcept {
  if (text == nullptr) return {nullptr, 0};
  // Stops GCC warning that strnlen's bound is past the end of a short literal.
  const char* hidden = text;
  asm("" : "+r"(hidden));
  return {text, strnlen(hidden, limit)};
}

// A char array or a char*, for a function that can't deduce which: see call.h.
struct CString {
  template <class T>
  CString(const T& text) noexcept;  // NOLINT(google-explicit-constructor)

  CStringField field;
};

template <std::integral T>
consteval Type integer_type() {
  static_assert(sizeof(T) <= 8, "integers of up to 64 bits can be traced");
  const auto first = static_cast<unsigned>(std::is_signed_v<T> ? Type::kI8 : Type::kU8);
  return static_cast<Type>(first + std::countr_zero(sizeof(T)));
}

template <class T>
[[gnu::always_inline]] inline auto to_field(const T& value) noexcept {
  if constexpr (std::is_volatile_v<T> && std::is_scalar_v<T>) {
    const std::remove_volatile_t<T> copy = value;  // Reads the volatile exactly once.
    return to_field(copy);
  } else if constexpr (std::same_as<T, CString>) {
    return value.field;
  } else if constexpr (std::same_as<T, Packed> || std::same_as<T, CStringField>) {
    return value;
  } else if constexpr (std::same_as<T, bool>) {
    return Scalar<Type::kBool, std::uint8_t>{value};
  } else if constexpr (std::same_as<T, char>) {
    return Scalar<Type::kChar, std::uint8_t>{static_cast<std::uint8_t>(value)};
  } else if constexpr (std::same_as<T, Client>) {
    return to_field(ClientId{value.id()});
  } else if constexpr (std::same_as<T, ClientId>) {
    return Scalar<Type::kClient, std::uint16_t>{static_cast<std::uint16_t>(value)};
  } else if constexpr (std::is_enum_v<T>) {
    return to_field(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::integral<T>) {
    using Bits = std::make_unsigned_t<T>;
    return Scalar<integer_type<T>(), Bits>{static_cast<Bits>(value)};
  } else if constexpr (std::same_as<T, float>) {
    return Scalar<Type::kF32, std::uint32_t>{std::bit_cast<std::uint32_t>(value)};
  } else if constexpr (std::same_as<T, double>) {
    return Scalar<Type::kF64, std::uint64_t>{std::bit_cast<std::uint64_t>(value)};
  } else if constexpr (std::is_bounded_array_v<T> && std::same_as<std::remove_extent_t<T>, char>) {
    return CStringField{value, strnlen(value, std::min(sizeof value, kMaxStringBytes + 1))};
  } else if constexpr (std::same_as<T, const char*> || std::same_as<T, char*>) {
    return c_string_field(value, kMaxStringBytes + 1);
  } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return Scalar<Type::kPointer, std::uint64_t>{reinterpret_cast<std::uintptr_t>(value)};
  } else if constexpr (std::convertible_to<const T&, std::string_view>) {
    const std::string_view text = value;
    return Blob<Type::kString>{text.data(), text.size()};
  } else if constexpr (std::convertible_to<const T&, std::span<const std::byte>> ||
                       std::convertible_to<const T&, std::span<const unsigned char>>) {
    return Blob<Type::kBytes>{std::data(value), std::size(value)};
  } else {
    static_assert(sizeof(T) == 0,
                  "specialise tare::compact::Traced to trace this type: see docs/events.md");
  }
}

template <class T>
[[gnu::always_inline]] inline CString::CString(const T& text) noexcept : field(to_field(text)) {}

template <class T>
using FieldOf = decltype(to_field(std::declval<const T&>()));

}  // namespace tare::compact
