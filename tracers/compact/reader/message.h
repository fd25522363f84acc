// Events as text that is safe on a terminal and stays on one line.
#pragma once

#include <string>
#include <string_view>

#include "tracers/compact/reader/trace_model.h"

namespace tare::compact {

// Appended to a string or span that was cut.
inline constexpr std::string_view kCutSuffix = "[cut]";

// Appends the source's format with the values filled in. A value whose specification can't be
// applied is shown as {} would show it.
void append_message(std::string& out, const Record& record);

// Appends numbers as std::to_chars writes them, pointers as 0x1f, spans in hex, and a null string
// as (null).
void append_value(std::string& out, const Field& field, const Value& value);

// The length of the UTF-8 character that `text` starts with; 0 if it is ill-formed.
std::size_t utf8_bytes(std::string_view text);

// Writes backslashes, control characters and bytes that are not UTF-8 as \\, \n, \t or \xNN.
void append_escaped(std::string& out, std::string_view text);

}  // namespace tare::compact
