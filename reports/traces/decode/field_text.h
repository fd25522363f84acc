// Pieces of text that several of the output formats need.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tracers/compact/reader/trace_model.h"

namespace tare::decode {

std::string_view name_of(compact::Origin origin);

// The names of a source's fields if all are distinct identifiers, and otherwise arg0, arg1 and so
// on.
std::vector<std::string> field_names(const compact::Source& source);

// With backslashes, control characters and bad UTF-8 escaped, as by compact::append_escaped().
std::string escaped(std::string_view text);

void append_decimal(std::string& out, std::uint64_t number);
// A decimal point and three digits: ".042" for 42.
void append_thousandths(std::string& out, std::uint64_t thousandths);
void append_hex(std::string& out, std::string_view bytes);

}  // namespace tare::decode
