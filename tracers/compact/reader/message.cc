#include "tracers/compact/reader/message.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <limits>
#include <system_error>

#include "tracers/compact/reader/specification.h"

namespace tare::compact {
namespace {

void append_number(std::string& out, auto number, auto... base) {
  std::array<char, 32> digits;
  const char* end = std::to_chars(digits.begin(), digits.end(), number, base...).ptr;
  out.append(digits.data(), end - digits.data());
}

void append_hex_byte(std::string& out, unsigned char byte) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out += kDigits[byte / 16];
  out += kDigits[byte % 16];
}

// The length of the multi-byte character at the start; 0 if it is ill-formed or a C1 control.
std::size_t printable_utf8_bytes(std::string_view text) {
  const std::size_t length = utf8_bytes(text);
  const bool c1_control = length == 2 && text < "\xc2\xa0";
  return length < 2 || c1_control ? 0 : length;
}

// Appends the value as {} shows it, with no mark if it was cut.
template <bool kEscapes>
void append_plain(std::string& out, Type type, const Value& value) {
  const auto append_text = [&](std::string_view text) {
    kEscapes ? append_escaped(out, text) : void(out += text);
  };
  switch (type) {
    case Type::kU8:
    case Type::kU16:
    case Type::kU32:
    case Type::kU64:
      return append_number(out, value.bits);
    case Type::kI8:
    case Type::kI16:
    case Type::kI32:
    case Type::kI64:
      return append_number(out, value.as_signed());
    case Type::kF32:
      return append_number(out, static_cast<float>(value.as_double()));
    case Type::kF64:
      return append_number(out, value.as_double());
    case Type::kBool:
      out += value.bits != 0 ? "true" : "false";
      return;
    case Type::kChar: {
      const auto letter = static_cast<char>(value.bits);
      return append_text({&letter, 1});
    }
    case Type::kPointer:
      out += "0x";
      return append_number(out, value.bits, 16);
    case Type::kClient:
      if (value.bytes.empty()) return append_number(out.append("client#"), value.bits);
      [[fallthrough]];
    case Type::kString:
      return append_text(value.null ? "(null)" : value.bytes);
    case Type::kBytes:
      for (const char byte : value.bytes) append_hex_byte(out, byte);
      return;
  }
}

// Has fmt apply a specification to one value. False, having appended nothing, if fmt refuses.
bool append_formatted(std::string& out, std::string_view align, std::string_view flags,
                      Amounts amounts, std::string_view rest, const auto& value) {
  // With no digit in `rest`, fmt can find no other width than the bounded one.
  if (rest.find_first_of("0123456789") != rest.npos) return false;
  std::string format = "{:";
  format.append(align).append(flags);
  if (amounts.width > 0) append_number(format, amounts.width);
  if (amounts.precision >= 0) append_number(format += '.', amounts.precision);
  format.append(rest) += '}';
  try {
    out += fmt::vformat(format, fmt::make_format_args(value));
    return true;
  } catch (const fmt::format_error&) {
    return false;
  }
}

// Gives fmt the type that arguments.h had it check the specification against.
bool append_scalar(std::string& out, const Specification& specification, Amounts amounts, Type type,
                   const Value& value) {
  amounts.precision = std::min(amounts.precision, kMaxWidth);
  const auto append_as = [&](auto typed) {
    return append_formatted(out, specification.align, specification.flags, amounts,
                            specification.rest, typed);
  };
  if (type <= Type::kU64) return append_as(value.bits);
  if (type <= Type::kI64) return append_as(value.as_signed());
  if (type == Type::kF32) return append_as(static_cast<float>(value.as_double()));
  if (type == Type::kF64) return append_as(value.as_double());
  if (type == Type::kBool) return append_as(value.bits != 0);
  if (type == Type::kChar) return append_as(static_cast<char>(value.bits));
  return append_as(reinterpret_cast<const void*>(value.bits));
}

void append_error_code(std::string& out, const Value& category, const Value& number) {
  append_plain<false>(out, Type::kString, category);
  append_number(out += ':', number.as_signed());
  if (category.bytes != "system" && category.bytes != "generic") return;
  out += " (" + std::generic_category().message(static_cast<int>(number.as_signed())) + ')';
}

int amount_for(const Amount& amount, const Record& record, int absent) {
  if (amount.argument < 0) return amount.number < 0 ? absent : amount.number;
  const Value& value = record.values[amount.argument];
  constexpr std::int64_t kMost = std::numeric_limits<int>::max();
  if (record.source->fields[amount.argument].type == Type::kU64 && value.bits > kMost) return kMost;
  return static_cast<int>(std::clamp(value.as_signed(), -kMost, kMost));
}

void append_slot(std::string& out, const Slot& slot, const Record& record);

// The text of an argument that is padded as a string is.
std::string text_of(const Slot& slot, const Record& record, int precision) {
  const Specification& specification = *slot.specification;
  std::string text;
  if (specification.kind == ArgumentKind::kParts) {
    for (const Slot& part : specification.parts->slots)
      append_slot(text += part.prefix, part, record);
    return text += specification.parts->suffix;
  }
  const Type type = record.source->fields[slot.field].type;
  const Value& value = record.values[slot.field];
  if (specification.kind == ArgumentKind::kField) {
    append_plain<false>(text, type, value);
  } else if (specification.kind == ArgumentKind::kErrorCode) {
    append_error_code(text, value, record.values[slot.field + 1]);
  } else {
    append_chrono(text, specification, precision, type, value);
  }
  return text;
}

// A value whose specification can't be applied is shown as {} would show it.
void append_specified(std::string& out, const Slot& slot, const Record& record) {
  const Specification& specification = *slot.specification;
  const ArgumentKind kind = specification.kind;
  const Amounts amounts{
      std::clamp(amount_for(specification.width, record, 0), -kMaxWidth, kMaxWidth),
      amount_for(specification.precision, record, -1)};
  if (kind == ArgumentKind::kField || kind == ArgumentKind::kPrintf) {
    const Type type = record.source->fields[slot.field].type;
    const Value& value = record.values[slot.field];
    if (kind == ArgumentKind::kPrintf || type < Type::kClient) {
      const auto append = kind == ArgumentKind::kPrintf ? append_printf : append_scalar;
      if (!append(out, specification, amounts, type, value)) append_plain<false>(out, type, value);
      return;
    }
  }
  const std::string text = text_of(slot, record, amounts.precision);
  const bool appended =
      kind == ArgumentKind::kDuration || kind == ArgumentKind::kTime
          ? append_formatted(out, specification.align, "", {amounts.width, -1}, "", text)
          : append_formatted(out, specification.align, specification.flags, amounts,
                             specification.rest, text);
  if (!appended) out += text;
}

// Appends the slot's value, unescaped.
void append_slot(std::string& out, const Slot& slot, const Record& record) {
  if (slot.specification != nullptr) {
    append_specified(out, slot, record);
    if (slot.specification->kind == ArgumentKind::kParts) return;  // It may have no field.
  } else if (const Type type = record.source->fields[slot.field].type; !slot.hex) {
    append_plain<false>(out, type, record.values[slot.field]);
  } else if (type <= Type::kU64) {
    append_number(out, record.values[slot.field].bits, 16);
  } else {
    append_number(out, record.values[slot.field].as_signed(), 16);
  }
  if (record.values[slot.field].cut) out += kCutSuffix;
}

}  // namespace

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

void append_escaped(std::string& out, std::string_view text) {
  const auto plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '\\'; };
  for (;;) {
    const std::size_t run = std::find_if_not(text.begin(), text.end(), plain) - text.begin();
    out += text.substr(0, run);
    text.remove_prefix(run);
    if (text.empty()) return;
    const std::size_t length = printable_utf8_bytes(text);
    if (length > 0) {
      out += text.substr(0, length);
    } else if (text[0] == '\\' || text[0] == '\n' || text[0] == '\t') {
      out += text[0] == '\\' ? "\\\\" : text[0] == '\n' ? "\\n" : "\\t";
    } else {
      out += "\\x";
      append_hex_byte(out, text[0]);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
}

void append_value(std::string& out, const Field& field, const Value& value) {
  append_plain<true>(out, field.type, value);
  if (value.cut) out += kCutSuffix;
}

void append_message(std::string& out, const Record& record) {
  const Source& source = *record.source;
  for (const Slot& slot : source.plan.slots) {
    out += slot.prefix;
    if (slot.specification != nullptr) [[unlikely]] {
      std::string text;
      append_slot(text, slot, record);
      append_escaped(out, text);
    } else if (slot.hex) {
      append_slot(out, slot, record);
    } else {
      append_value(out, source.fields[slot.field], record.values[slot.field]);
    }
  }
  out += source.plan.suffix;
}

}  // namespace tare::compact
