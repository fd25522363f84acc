// Tidies text, splits it into words, and joins words into text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tare {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string in_lower_case(std::string_view text);  // Of ASCII letters, whatever the locale.
// `text` with each control character but newline and tab as '?', so it can't drive a terminal.
std::string without_controls(std::string_view text);

// The pieces between separators, trimmed. Empty pieces are kept, so empty text gives one.
Strings split(std::string_view text, char separator);
// The same, but empty text gives no piece.
Strings pieces_of(std::string_view text, char separator);
// The pieces between runs of spaces, none of them empty.
Strings split_words(std::string_view text);
std::string join(const Strings& words, std::string_view separator = ", ");
// A line that a POSIX shell would split into `words`.
std::string shell_line(const Strings& words);

bool contains(const Strings& words, std::string_view word);
// Appends `word` unless it is there already, and returns its index.
std::size_t add_once(Strings& words, const std::string& word);

}  // namespace tare
