#include "reports/traces/decode/json_text.h"

#include <cmath>

#include "reports/traces/decode/field_text.h"
#include "tracers/compact/fields.h"
#include "tracers/compact/reader/message.h"

namespace tare::decode {

using compact::Type;

std::string json_string(std::string_view text) {
  std::string out;
  append_json_string(out, text);
  return out;
}

bool append_json_value(std::string& out, Type type, const compact::Value& value) {
  const auto letter = static_cast<char>(value.bits);
  const bool is_float = type == Type::kF32 || type == Type::kF64;
  if (value.null) {
    out += "null";
  } else if (type == Type::kChar) {
    return append_json_string(out, {&letter, 1});
  } else if (type == Type::kString || (type == Type::kClient && !value.bytes.empty())) {
    return append_json_string(out, value.bytes);
  } else if (is_float && std::isnan(value.as_double())) {
    out += R"("NaN")";
  } else if (is_float && std::isinf(value.as_double())) {
    out += value.as_double() > 0 ? R"("Infinity")" : R"("-Infinity")";
  } else if (is_float) {
    const std::size_t start = out.size();
    compact::append_value(out, {.type = type}, value);
    if (out.find_first_of(".e", start) == std::string::npos) out += ".0";
  } else if (compact::is_integer(type) || type == Type::kBool) {
    compact::append_value(out, {.type = type}, value);
  } else {
    out += '"';
    compact::append_value(out, {.type = type}, {.bits = value.bits, .bytes = value.bytes});
    out += '"';
  }
  return true;
}

}  // namespace tare::decode
