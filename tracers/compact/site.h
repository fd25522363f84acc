// A place in the program that emits events, and the check of its format.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "tracers/compact/fields.h"

namespace tare::compact {

// A Site has static storage. A module copies its fields at the first hit, so events stay readable
// after the site's library is unloaded.
struct Site {
  std::string_view file;
  std::uint32_t line = 0;
  std::string_view format;
  std::string_view name;                          // Optional.
  std::span<const std::string_view> field_names;  // Optional.
  // For a caller that packs its own payload. If not empty, it replaces the arguments' types.
  std::span<const Type> types;
  std::uint32_t serial = 0;  // The site's number in the process, given at its first hit.
};

// The names of the sources that enter and leave a scope. The event's message names the scope.
constexpr std::string_view kScopeEntryName = "scope_entry";
constexpr std::string_view kScopeReturnName = "scope_return";
// The file name of the sources that stand for tare's probes. Each such source is named after its
// probe.
constexpr std::string_view kProbeFile = "probes";

// Walks a format, calling text(piece) for literal text and field(hex) for each "{}" or "{:x}".
// Returns false if the format has any other braces than these, "{{" and "}}".
constexpr bool parse_format(std::string_view format, auto&& text, auto&& field) {
  while (!format.empty()) {
    std::size_t length = 2;
    if (format.starts_with("{{") || format.starts_with("}}")) {
      text(format.substr(0, 1));
    } else if (format.starts_with("{}")) {
      field(false);
    } else if (format.starts_with("{:x}")) {
      field(true);
      length = 4;
    } else {
      length = std::min(format.find_first_of("{}"), format.size());
      if (length == 0) return false;
      text(format.substr(0, length));
    }
    format.remove_prefix(length);
  }
  return true;
}

constexpr bool format_fits(std::string_view format, std::span<const Type> types) {
  std::size_t count = 0;
  bool hex_fits = true;
  const bool parsed = parse_format(
      format, [](std::string_view) {},
      [&](bool hex) {
        if (hex && count < types.size() && !is_integer(types[count])) hex_fits = false;
        ++count;
      });
  return parsed && hex_fits && count == types.size();
}

// Hidden, because GCC would make kTypes a unique symbol, and then its library could never be
// unloaded.
template <class... Fields>
struct [[gnu::visibility("hidden")]] Signature {
  static constexpr std::array<Type, sizeof...(Fields)> kTypes{Fields::kType...};
};

}  // namespace tare::compact
