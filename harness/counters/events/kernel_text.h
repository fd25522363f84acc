// Small pieces of text, as counters' names and the kernel's files hold them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/errors.h"
#include "runtime/base/strings.h"

namespace tare::counters {

// Decimal, or hexadecimal after "0x".
std::optional<std::uint64_t> parse_integer(std::string_view text);
// "0,2-5", in the order written. Empty if it is malformed, or has a number of `limit` or more.
std::vector<unsigned> parse_ranges(std::string_view text, unsigned limit);

// With "; " between them, unless one is empty.
std::string join_notes(const std::string& first, const std::string& second);

// Both are empty where this kernel, container or user has no such thing.
std::string kernel_text(const std::string& path);
Strings folder_entries(const std::string& path);  // Sorted.

// "there is no KIND 'NAME'", with the nearest few of `valid` as the fix.
UsageError no_such(std::string_view kind, std::string_view name, const Strings& valid);

}  // namespace tare::counters
