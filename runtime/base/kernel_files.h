// Reads the small files of /proc and /sys. Any of them may be missing in a given kernel or
// container, or closed to this user, so that is no error: the result is then empty.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tare {

// The whole file, trimmed.
std::string kernel_text(const std::string& path);

// The whole number that follows the word `key` or, with no key, that starts the file. Empty if
// there is none, as for the "max" and -1 that mean no limit.
std::optional<std::uint64_t> number_in_file(const std::string& path, std::string_view key = "");

// How many memory mappings this process has.
std::size_t count_own_mappings();

}  // namespace tare
