// Reads a user's TOML file, keeping the place of each value for error messages.
#pragma once

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <string>
#include <vector>

#include "reports/formats/encoding.h"
#include "runtime/base/errors.h"

namespace tare {

// "FILE:LINE".
inline std::string toml_origin(const toml::source_region& place) {
  return fmt::format("{}:{}", place.path ? *place.path : "TOML", place.begin.line);
}

// Throws UsageError.
inline toml::table parse_toml(std::string_view text, const std::string& path) {
  try {
    return toml::parse(require_utf8(text, path + ":1"), std::string_view(path));
  } catch (const toml::parse_error& error) {
    throw UsageError(located(toml_origin(error.source()), error.description()));
  }
}

struct TomlEntry {
  std::string key;
  const toml::node* value;
  std::string origin;
};

// The entries in the order of the file. toml++ itself sorts them by key.
inline std::vector<TomlEntry> entries_as_written(const toml::table& table) {
  std::vector<TomlEntry> entries;
  for (const auto& [key, value] : table) {
    entries.push_back({std::string(key.str()), &value, toml_origin(value.source())});
  }
  std::ranges::sort(entries, [](const TomlEntry& left, const TomlEntry& right) {
    return left.value->source().begin < right.value->source().begin;
  });
  return entries;
}

}  // namespace tare
