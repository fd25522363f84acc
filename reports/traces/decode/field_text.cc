#include "reports/traces/decode/field_text.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "runtime/base/strings.h"
#include "tracers/compact/reader/message.h"

namespace tare::decode {
namespace {

bool is_identifier(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_';
  });
}

}  // namespace

std::string_view name_of(compact::Origin origin) {
  constexpr std::array<std::string_view, 5> kNames{"dump", "running", "closed", "crashed", "core"};
  return kNames[static_cast<std::size_t>(origin)];
}

std::string_view name_of(compact::Level level) {
  return compact::kLevelNames[static_cast<std::size_t>(level)];
}

std::string label_of(const compact::TraceInfo& info) {
  return escaped(info.module) + '[' + std::to_string(info.pid) + ']';
}

std::string place_of(const compact::Source& source) {
  std::string place = escaped(source.file) + ':' + std::to_string(source.line);
  if (!source.name.empty()) place += ' ' + escaped(source.name);
  if (source.level != compact::Level::kNone)
    place.append(" [").append(name_of(source.level)) += ']';
  return place;
}

std::vector<std::string> field_names(const compact::Source& source) {
  std::vector<std::string> names;
  bool usable = true;
  for (const compact::Field& field : source.fields) {
    usable = usable && is_identifier(field.name) && !contains(names, field.name);
    names.push_back(field.name);
  }
  for (std::size_t at = 0; !usable && at < names.size(); ++at) {
    names[at] = "arg";
    append_decimal(names[at], at);
  }
  return names;
}

std::string escaped(std::string_view text) {
  std::string out;
  compact::append_escaped(out, text);
  return out;
}

void append_utf8(std::string& out, std::string_view text) {
  const auto is_ascii = [](char letter) { return static_cast<signed char>(letter) > 0; };
  while (!text.empty()) {
    std::size_t length = std::ranges::find_if_not(text, is_ascii) - text.begin();
    if (length == 0 && text[0] != '\0') length = compact::utf8_bytes(text);
    out += text.substr(0, length);
    if (length == 0) compact::append_escaped(out, text.substr(0, 1));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
}

void append_utf8_value(std::string& out, compact::Type type, const compact::Value& value) {
  using compact::Type;
  if (type == Type::kChar) return append_utf8(out, std::string(1, static_cast<char>(value.bits)));
  // A null string, and a client with no name, read as they do in text.
  if ((type != Type::kString && type != Type::kClient) || value.bytes.empty()) {
    return compact::append_value(out, {.type = type}, value);
  }
  append_utf8(out, value.bytes);
  if (value.cut) out += compact::kCutSuffix;
}

void append_decimal(std::string& out, std::uint64_t number) {
  std::array<char, 20> digits;
  const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  out.append(digits.data(), end - digits.data());
}

void append_thousandths(std::string& out, std::uint64_t thousandths) {
  out += '.';
  for (const unsigned place : {100, 10, 1})
    out += static_cast<char>('0' + thousandths / place % 10);
}

void append_hex(std::string& out, std::string_view bytes) {
  compact::append_value(out, {.type = compact::Type::kBytes}, {.bytes = bytes});
}

}  // namespace tare::decode
