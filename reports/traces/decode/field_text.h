// Pieces of text that several of the output formats need.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tracers/compact/reader/trace_model.h"

namespace tare::decode {

std::string_view name_of(compact::Origin origin);
// Not for Level::kNone.
std::string_view name_of(compact::Level level);
// "MODULE[PID]", escaped.
std::string label_of(const compact::TraceInfo& info);
// "FILE:LINE", then the source's name and "[LEVEL]" if it has them. It is escaped.
std::string place_of(const compact::Source& source);

// Type lists the four unsigned integers and then the four signed ones, each from narrowest to
// widest. Both functions are only for those.
constexpr int integer_bytes(compact::Type type) { return 1 << (static_cast<int>(type) % 4); }
constexpr bool is_signed_integer(compact::Type type) { return type >= compact::Type::kI8; }

// The names of a source's fields if all are distinct identifiers, and otherwise arg0, arg1 and so
// on.
std::vector<std::string> field_names(const compact::Source& source);

// With backslashes, control characters and bad UTF-8 escaped, as by compact::append_escaped().
std::string escaped(std::string_view text);

// For formats whose strings are UTF-8 with no NUL. A NUL or a bad byte is written as \xNN.
void append_utf8(std::string& out, std::string_view text);
// Text as append_utf8() writes it, and any other value as a message would show it.
void append_utf8_value(std::string& out, compact::Type type, const compact::Value& value);

void append_decimal(std::string& out, std::uint64_t number);
// A decimal point and three digits: ".042" for 42.
void append_thousandths(std::string& out, std::uint64_t thousandths);
void append_hex(std::string& out, std::string_view bytes);

}  // namespace tare::decode
