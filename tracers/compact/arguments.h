// What is settled at compile time about an event's arguments: whether its format suits them, and
// how the dictionary describes them.
#pragma once

#include <fmt/chrono.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <utility>

#include "tracers/compact/format_string.h"
#include "tracers/compact/traced.h"

namespace tare::compact {

// For each Type, the type as which the reader gives it to fmt.
using CheckedTypes = std::tuple<unsigned, unsigned, unsigned, unsigned long long, int, int, int,
                                long long, float, double, bool, char, const void*, std::string_view,
                                std::string_view, std::string_view>;

constexpr void put_number(auto& put, auto number) {
  for (std::size_t at = 0; at < sizeof number; ++at) {
    put(static_cast<char>(static_cast<std::uint64_t>(number) >> 8 * at));
  }
}

// An argument that is stored as one field. describe() passes the bytes of its description to `put`.
template <class T>
struct Argument {
  static constexpr Type kType = FieldOf<T>::kType;
  static constexpr std::size_t kWeight = 1;
  using Checked = std::tuple_element_t<static_cast<std::size_t>(kType), CheckedTypes>;

  static constexpr void describe(auto& put) { put_number(put, ArgumentKind::kField); }
};

// Hidden, for the same reason as Signature.
template <class... Args>
struct [[gnu::visibility("hidden")]] Arguments {
  static constexpr std::size_t kCount = sizeof...(Args);
  static constexpr bool kAnyHasParts = (HasParts<Args> || ...);

  static constexpr std::size_t weight(std::string_view format) {
    const std::array<std::size_t, kCount> weights{Argument<Args>::kWeight...};
    std::size_t sum = 0;
    FormatParser(format).parse([](std::string_view) {},
                               [&](const Replacement& field) {
                                 sum += weights.at(field.argument);
                                 return true;
                               });
    return sum;
  }

  // A specification that fmt refuses stops the compiler with fmt's own message.
  static consteval bool suit(std::string_view format) {
    const std::array<Type, kCount> types{Argument<Args>::kType...};
    if (!format_fits(format, types) || weight(format) > kMaxWeight) return false;
    [[maybe_unused]] const fmt::format_string<typename Argument<Args>::Checked...> checked(format);
    return true;
  }

  static constexpr void describe([[maybe_unused]] auto& put) {
    (Argument<Args>::describe(put), ...);
  }
};

// The bytes of Site::arguments.
template <class List>
struct [[gnu::visibility("hidden")]] Description {
  static constexpr std::size_t kSize = [] {
    std::size_t size = 0;
    const auto count = [&](char) { ++size; };
    List::describe(count);
    return size;
  }();
  static constexpr std::array<char, kSize> kBytes = [] {
    std::array<char, kSize> bytes{};
    std::size_t size = 0;
    const auto put = [&](char byte) { bytes[size++] = byte; };
    List::describe(put);
    return bytes;
  }();
};

template <class List>
consteval std::string_view description_of() {
  if constexpr (List::kAnyHasParts) {
    return {Description<List>::kBytes.data(), Description<List>::kSize};
  } else {
    return {};
  }
}

template <class T>
using PartsOf = std::remove_cvref_t<decltype(Traced<T>::parts(std::declval<const T&>()))>;

template <class T>
using PartIndices = std::make_index_sequence<std::tuple_size_v<PartsOf<T>>>;

// Only ever named in decltype.
template <class T, std::size_t... kIndices>
Arguments<std::remove_cvref_t<std::tuple_element_t<kIndices, PartsOf<T>>>...> arguments_of_parts(
    std::index_sequence<kIndices...>);

template <class T>
concept HasOwnFormat = HasParts<T> && requires { Traced<T>::kFormat; };

// A duration, a time point or an error code.
template <HasParts T>
struct Argument<T> {
  static constexpr Type kType = Type::kString;  // So that it is no width or precision.
  static constexpr std::size_t kWeight = 1;
  using Checked = typename Traced<T>::Checked;

  static constexpr void describe(auto& put) {
    put_number(put, Traced<T>::kKind);
    if constexpr (Traced<T>::kKind != ArgumentKind::kErrorCode) {
      put_number(put, std::int64_t{Traced<T>::Period::num});
      put_number(put, std::int64_t{Traced<T>::Period::den});
    }
  }
};

// A type of the program's own. A specification applies to its whole text.
template <HasOwnFormat T>
struct Argument<T> {
  static constexpr Type kType = Type::kString;
  using Checked = std::string_view;
  using Parts = decltype(arguments_of_parts<T>(PartIndices<T>()));
  static_assert(Parts::suit(Traced<T>::kFormat), "kFormat must use each of the parts, and no more");
  static constexpr std::size_t kWeight =
      weight_of_parts(Traced<T>::kFormat, Parts::weight(Traced<T>::kFormat));

  static constexpr void describe(auto& put) {
    const std::string_view format = Traced<T>::kFormat;
    put_number(put, ArgumentKind::kParts);
    put_number(put, static_cast<std::uint32_t>(format.size()));
    for (const char letter : format) put(letter);
    put_number(put, static_cast<std::uint8_t>(Parts::kCount));
    Parts::describe(put);
  }
};

}  // namespace tare::compact
