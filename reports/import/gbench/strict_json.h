#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tare::gbench {

// The place of the brace with which the library opens its document, amid a program's other output.
std::optional<std::size_t> find_opening(std::string_view text);

// The document in `text`, with what the library writes and JSON forbids mended, line for line: a
// bare NaN or infinity becomes null, and a backslash that escapes nothing (early versions wrote
// Windows paths as they were) is doubled. Throws UsageError if the text is empty, UTF-16 or
// cut short, or has results outside the document.
std::string to_strict_json(std::string_view text, const std::string& origin);

}  // namespace tare::gbench
