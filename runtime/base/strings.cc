#include "runtime/base/strings.h"

#include <algorithm>

namespace tare {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

Strings split(std::string_view text, char separator) {
  Strings pieces;
  while (true) {
    const std::size_t end = text.find(separator);
    pieces.emplace_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

Strings pieces_of(std::string_view text, char separator) {
  return text.empty() ? Strings{} : split(text, separator);
}

std::string join(const Strings& words, std::string_view separator) {
  std::string joined;
  for (const std::string& word : words) {
    if (&word != &words.front()) joined += separator;
    joined += word;
  }
  return joined;
}

bool contains(const Strings& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::size_t add_once(Strings& words, const std::string& word) {
  const auto index =
      static_cast<std::size_t>(std::find(words.begin(), words.end(), word) - words.begin());
  if (index == words.size()) words.push_back(word);
  return index;
}

}  // namespace tare
