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
