#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tare {

// Empty unless all of `text` is digits, after a '-' if T is signed, and the number fits in T.
// units.h reads the forms that users type, such as "100k".
template <std::integral T = std::uint64_t>
std::optional<T> parse_integer(std::string_view text, int base = 10) {
  T value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace tare
