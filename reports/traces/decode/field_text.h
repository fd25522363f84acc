// The names and text that the formats share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tracers/compact/reader/trace_model.h"

namespace tare::decode {

std::string_view name_of(compact::Origin origin);

// The site's own names if all are distinct identifiers, and otherwise arg0, arg1 and so on.
std::vector<std::string> field_names(const compact::Source& source);

// As compact::append_escaped() writes it.
std::string escaped(std::string_view text);

void append_decimal(std::string& out, std::uint64_t number);
// A point and three digits.
void append_thousandths(std::string& out, std::uint64_t thousandths);
void append_hex(std::string& out, std::string_view bytes);

}  // namespace tare::decode
