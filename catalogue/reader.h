// Reads events.toml.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tare::catalogue {

struct FieldSpec {
  std::string name;
  std::string type;  // As written: "u32", "string".
};

struct EventSpec {
  std::string name;
  std::string format;
  std::vector<FieldSpec> fields;
};

// Throws UsageError, naming `path` and the line.
std::vector<EventSpec> parse(std::string_view text, const std::string& path);

}  // namespace tare::catalogue
