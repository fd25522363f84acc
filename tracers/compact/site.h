// A place in the program that emits events.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "tracers/compact/fields.h"
#include "tracers/compact/format_string.h"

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
  Level level = Level::kNone;
  // See ArgumentKind. Empty if the format is in fmt's syntax, and each argument is one field.
  std::string_view arguments;
};

// The names of the sources that enter and leave a scope. The event's message names the scope.
constexpr std::string_view kScopeEntryName = "scope_entry";
constexpr std::string_view kScopeReturnName = "scope_return";
// The file name of the sources that stand for tare's probes. Each such source is named after its
// probe.
constexpr std::string_view kProbeFile = "probes";

// Hidden, because GCC would make kTypes a unique symbol, and then its library could never be
// unloaded.
template <class... Fields>
struct [[gnu::visibility("hidden")]] Signature {
  static constexpr std::array<Type, sizeof...(Fields)> kTypes{Fields::kType...};
};

}  // namespace tare::compact
