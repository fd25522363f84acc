#include "reports/decode/words.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "tracers/compact/reader/message.h"

namespace tare::decode {
namespace {

bool is_identifier(std::string_view name) {
  return !name.empty() && std::all_of(name.begin(), name.end(), [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_';
  });
}

}  // namespace

std::string_view name_of(compact::Origin origin) {
  constexpr std::array<std::string_view, 4> kNames{"dump", "running", "closed", "crashed"};
  return kNames[static_cast<std::size_t>(origin)];
}

std::vector<std::string> field_names(const compact::Source& source) {
  std::vector<std::string> names;
  bool usable = true;
  for (const compact::Field& field : source.fields) {
    usable = usable && is_identifier(field.name) &&
             std::find(names.begin(), names.end(), field.name) == names.end();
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

std::size_t utf8_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  std::uint32_t point = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    point = point << 6 | (next & 0x3f);
  }
  constexpr std::array<std::uint32_t, 5> kLeast{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = point >= 0xd800 && point <= 0xdfff;
  return point >= kLeast[length] && point <= 0x10ffff && !surrogate ? length : 0;
}

void append_decimal(std::string& out, std::uint64_t number) {
  std::array<char, 20> digits;
  const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  out.append(digits.data(), end - digits.data());
}

void append_hex(std::string& out, std::string_view bytes) {
  compact::append_value(out, {.type = compact::Type::kBytes}, {.bytes = bytes});
}

}  // namespace tare::decode
