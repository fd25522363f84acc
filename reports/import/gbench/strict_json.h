#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tare::gbench {

// The place of the brace with which the library opens its document, amid a program's other output.
std::optional<std::size_t> find_opening(std::string_view text);

// Cuts the library's document out of `text`, and repairs what the library writes but JSON forbids.
// A bare NaN or infinity becomes null. A backslash that escapes nothing is doubled, as early
// versions did not escape Windows paths. Line numbers stay the same. Throws UsageError if the text
// is empty, UTF-16 or cut short, or has results outside the document.
std::string to_strict_json(std::string_view text, const std::string& origin);

}  // namespace tare::gbench
