#include "runtime/base/strings.h"

#include <algorithm>

namespace tare {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string without_controls(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= 0x80 && byte < 0xa0 && safe.ends_with('\xc2')) {
      safe.back() = '?';  // U+0080 to U+009F are controls too.
    } else {
      const bool control = (byte < 0x20 && letter != '\n' && letter != '\t') || byte == 0x7f;
      safe += control ? '?' : letter;
    }
  }
  return safe;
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

Strings split_words(std::string_view text) {
  Strings words = split(text, ' ');
  std::erase(words, "");
  return words;
}

std::string join(const Strings& words, std::string_view separator) {
  std::string joined;
  for (const std::string& word : words) {
    if (&word != &words.front()) joined += separator;
    joined += word;
  }
  return joined;
}

std::string shell_line(const Strings& words) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  Strings written = words;
  for (std::string& word : written) {
    if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) continue;
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    word = quoted + "'";
  }
  return join(written, " ");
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
