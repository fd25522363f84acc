// Lists of words, and the text that they are cut from or joined into.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tare {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
// The pieces between separators, trimmed. Empty pieces are kept, so empty text has one.
Strings split(std::string_view text, char separator);
// The same, but empty text has none.
Strings pieces_of(std::string_view text, char separator);
std::string join(const Strings& words, std::string_view separator = ", ");
bool contains(const Strings& words, std::string_view word);
// Returns the word's index, whether or not it was there already.
std::size_t add_once(Strings& words, const std::string& word);

}  // namespace tare
