#include "tracers/support/message.h"

#include <charconv>

namespace tare {
namespace {

template <class Number>
bool take_number(std::string_view& text, FieldValue& value) {
  Number number{};
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<std::size_t>(rest - text.data()));
  value = widen(number);
  return error == std::errc{};
}

bool take_field(FieldType type, std::string_view& text, FieldValue& value) {
  if (type == FieldType::kF32) return take_number<float>(text, value);
  if (type == FieldType::kF64) return take_number<double>(text, value);
  return type <= FieldType::kU64 ? take_number<std::uint64_t>(text, value)
                                 : take_number<std::int64_t>(text, value);
}

bool match(std::string_view format, std::span<const FieldInfo> infos, std::string_view text,
           std::span<FieldValue> fields) {
  if (infos.empty()) return text == format;
  const std::string_view literal = format.substr(0, format.find("{}"));
  if (!text.starts_with(literal)) return false;
  text.remove_prefix(literal.size());
  const auto match_rest = [&](std::string_view rest) {
    return match(format.substr(literal.size() + 2), infos.subspan(1), rest, fields.subspan(1));
  };
  if (infos[0].type != FieldType::kString) {
    return take_field(infos[0].type, text, fields[0]) && match_rest(text);
  }
  // A string may hold anything, so take the longest one after which the rest of the format matches.
  for (std::size_t length = text.size() + 1; length-- > 0;) {
    fields[0] = text.substr(0, length);
    if (match_rest(text.substr(length))) return true;
  }
  return false;
}

}  // namespace

bool parse_message(const EventInfo& event, std::string_view message,
                   std::vector<FieldValue>& fields) {
  fields.resize(event.fields.size());
  return match(event.format, event.fields, message, fields);
}

}  // namespace tare
