#include "harness/conformance/mutants/tracers/payload.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "harness/conformance/mutants/tracers/flaws.h"
#include "tare/tracer.h"

namespace tare::mutants {
namespace {

constexpr std::size_t kWordBytes = 8;
constexpr std::uint8_t kLongMark = UINT8_MAX;

// Strings too long for a payload, which holds their address. No check reads back more than these.
std::array<std::array<char, kLongStringBytes>, 64> long_strings;
std::atomic<std::size_t> long_string_count = 0;

std::uint64_t bits_of(FieldType type, const FieldValue& value) {
  if (const auto* real = std::get_if<double>(&value)) {
    const double stored = has("doubles-as-floats") ? static_cast<float>(*real) : *real;
    return std::bit_cast<std::uint64_t>(stored);
  }
  if (const auto* whole = std::get_if<std::int64_t>(&value)) {
    const bool zeros = has("no-sign-extension") && type == FieldType::kI16;
    return zeros ? static_cast<std::uint16_t>(*whole) : static_cast<std::uint64_t>(*whole);
  }
  const std::uint64_t bits = std::get<std::uint64_t>(value);
  const bool rounds = has("integers-as-doubles") && bits >> 63 == 0;
  return rounds ? static_cast<std::uint64_t>(static_cast<double>(bits)) : bits;
}

char* put_word(char* to, std::uint64_t bits) {
  std::memcpy(to, &bits, kWordBytes);
  return to + kWordBytes;
}

char* put_string(char* to, std::string_view text) {
  *to++ = static_cast<char>(text.size());
  if (has("keeps-string-pointer")) {
    return put_word(to, reinterpret_cast<std::uintptr_t>(text.data()));
  }
  char* const end = std::copy(text.begin(), text.end(), to);
  if (has("replaces-bytes")) {
    std::replace_if(to, end, [](unsigned char byte) { return byte > 127; }, '?');
  }
  *end = '\0';
  return end + 1;
}

char* put_long_string(char* to, std::string_view text) {
  auto& copy = long_strings[long_string_count++ % long_strings.size()];
  std::ranges::copy(text, copy.begin());
  *to++ = static_cast<char>(kLongMark);
  return put_word(put_word(to, reinterpret_cast<std::uintptr_t>(copy.data())), text.size());
}

std::uint64_t take_word(std::string_view& rest) {
  std::uint64_t bits = 0;
  rest.remove_prefix(rest.copy(reinterpret_cast<char*>(&bits), kWordBytes));
  return bits;
}

std::string_view take_string(std::string_view& rest) {
  if (rest.empty()) return {};
  std::size_t length = static_cast<std::uint8_t>(rest[0]);
  rest.remove_prefix(1);
  if (length == kLongMark) return {reinterpret_cast<char*>(take_word(rest)), take_word(rest)};
  if (has("keeps-string-pointer")) return {reinterpret_cast<char*>(take_word(rest)), length};
  if (has("reader-stops-at-nul")) length = rest.find('\0');
  if (has("signed-length") && length > INT8_MAX) length = 0;
  const std::string_view text = rest.substr(0, length);
  rest.remove_prefix(std::min(text.size() + 1, rest.size()));
  return text;
}

}  // namespace

bool encode(const EventInfo& event, std::span<const FieldValue> fields, Payload& payload) noexcept {
  bool cut = false;
  char* to = payload.data();
  for (std::size_t at = 0; at < fields.size(); ++at) {
    if (event.fields[at].type != FieldType::kString) {
      to = put_word(to, bits_of(event.fields[at].type, fields[at]));
      continue;
    }
    std::string_view text = std::get<std::string_view>(fields[at]);
    if (has("measures-null")) text = text.substr(0, std::strlen(text.begin()));
    if (has("c-strings")) text = text.substr(0, text.find('\0'));
    if (has("length-wraps")) text = text.substr(0, text.size() % 256);
    if (text.size() >= kLongMark && text.size() <= kLongStringBytes && !has("short-strings")) {
      to = put_long_string(to, text);
      continue;
    }
    const std::size_t room = payload.end() - to - 2 - kWordBytes * (fields.size() - at - 1);
    const std::size_t kept = std::min({text.size(), room, std::size_t{kLongMark - 1}});
    cut |= kept < text.size() && !has("unmarked-cut");
    to = put_string(to, text.substr(0, kept));
  }
  return cut;
}

std::vector<FieldValue> decode(const EventInfo& event, const Payload& payload) {
  std::vector<FieldValue> fields;
  fields.reserve(event.fields.size());
  std::string_view rest(payload.data(), payload.size());
  for (const FieldInfo& field : event.fields) {
    if (field.type <= FieldType::kU64) {
      fields.emplace_back(take_word(rest));
    } else if (field.type <= FieldType::kI64) {
      fields.emplace_back(static_cast<std::int64_t>(take_word(rest)));
    } else if (field.type <= FieldType::kF64) {
      fields.emplace_back(std::bit_cast<double>(take_word(rest)));
    } else {
      fields.emplace_back(take_string(rest));
    }
  }
  return fields;
}

}  // namespace tare::mutants
