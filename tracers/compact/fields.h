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

template <Type kKind>
struct Blob {
  static constexpr Type kType = kKind;
  const void* data;
  std::size_t size;
  std::uint8_t mark;  // The first stored byte, unless the blob is long: its length, or kNullMark.
};

constexpr bool is_integer(Type type) noexcept { return type <= Type::kI64; }

template <Type kKind>
[[gnu::always_inline]] inline Blob<kKind> make_blob(const void* data, std::size_t size) noexcept {
  return {data, size, static_cast<std::uint8_t>(size)};
}

// A char array or a char*, for a function that can't deduce which: see call.h.
struct CString {
  template <class T>
  CString(const T& text) noexcept;  // NOLINT(google-explicit-constructor)

  Blob<Type::kString> field;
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
    return make_blob<Type::kString>(value,
                                    strnlen(value, std::min(sizeof value, kMaxStringBytes + 1)));
  } else if constexpr (std::same_as<T, const char*> || std::same_as<T, char*>) {
    const char* text = value;
    if (text == nullptr) return Blob<Type::kString>{nullptr, 0, kNullMark};
    // Stops GCC warning that strnlen's bound is past the end of a short literal.
    asm("" : "+r"(text));
    return make_blob<Type::kString>(text, strnlen(text, kMaxStringBytes + 1));
  } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return Scalar<Type::kPointer, std::uint64_t>{reinterpret_cast<std::uintptr_t>(value)};
  } else if constexpr (std::convertible_to<const T&, std::string_view>) {
    const std::string_view text = value;
    return make_blob<Type::kString>(text.data(), text.size());
  } else if constexpr (std::convertible_to<const T&, std::span<const std::byte>> ||
                       std::convertible_to<const T&, std::span<const unsigned char>>) {
    return make_blob<Type::kBytes>(std::data(value), std::size(value));
  } else {
    static_assert(sizeof(T) == 0,
                  "trace integers, floats, enums, pointers, strings, byte spans and clients");
  }
}

template <class T>
[[gnu::always_inline]] inline CString::CString(const T& text) noexcept : field(to_field(text)) {}

template <class T>
using FieldOf = decltype(to_field(std::declval<const T&>()));

}  // namespace tare::compact
