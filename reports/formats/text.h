// Users' text, made fit to show.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/strings.h"

namespace tare::reports {

// One line of valid UTF-8. Tabs and line breaks become spaces; other control characters, those that
// reorder text, and bytes that aren't UTF-8 become U+FFFD.
std::string printable(std::string_view text);

// The terminal columns that printable text takes.
std::size_t display_width(std::string_view text);

// Printable text of at most `width` columns, with an ellipsis for its middle if it was longer.
std::string elide(std::string_view text, std::size_t width);

// Printable text broken at spaces into lines of at most `width` columns, or of one longer word.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

// For a terminal: `text` after `prefix`, wrapped at kLineWidth, its later lines indented to match.
inline constexpr std::size_t kLineWidth = 110;
std::string paragraph(const std::string& prefix, const std::string& text);

// The parts that aren't empty, with `separator` between them.
std::string join_nonempty(const std::vector<std::string>& parts, std::string_view separator);

// "a", "a and b", "a, b and c".
std::string join_as_prose(std::vector<std::string> parts);

// With its first letter in upper case, if that is one of ASCII.
std::string capitalised(std::string text);

// "1 cell", "2 cells".
std::string count_of(std::size_t count, std::string_view noun);

// Each path without the leading folders that aren't needed to tell it from the others.
std::vector<std::string> short_paths(const std::vector<std::string>& paths);

}  // namespace tare::reports
