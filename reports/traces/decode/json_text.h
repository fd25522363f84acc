// The pieces of JSON that the streaming writers share.
#pragma once

#include <string>
#include <string_view>

#include "reports/formats/json.h"
#include "tracers/compact/reader/trace_model.h"

namespace tare::decode {

// Writes U+FFFD for each byte that isn't UTF-8, and returns whether there were none.
inline bool append_json_string(std::string& out, std::string_view text) {
  return tare::append_json_string(out, text, JsonEscapes::kForTerminal);
}
std::string json_string(std::string_view text);

// An array of strings.
std::string json_strings(const auto& texts) {
  std::string out = "[";
  for (const std::string_view text : texts) {
    if (out.size() > 1) out += ',';
    append_json_string(out, text);
  }
  return out + ']';
}

// Returns false if the value is text that isn't UTF-8, so that some bytes were replaced.
bool append_json_value(std::string& out, compact::Type type, const compact::Value& value);

}  // namespace tare::decode
