#include "runtime/base/messages.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/base/edit_distance.h"

namespace tare {
namespace {

std::string shell_word(const std::string& word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace

UsageError unknown_name(std::string_view origin, std::string_view kind, std::string_view name,
                        Strings valid) {
  std::sort(valid.begin(), valid.end(), [&](const auto& left, const auto& right) {
    return std::pair(edit_distance(name, left), left) <
           std::pair(edit_distance(name, right), right);
  });
  return UsageError(
      located(origin, fmt::format("there is no {} '{}'", kind, name)),
      valid.empty() ? "there are none to choose from" : "choose from: " + join(valid));
}

std::string located(std::string_view origin, std::string_view cause) {
  return origin.empty() ? std::string(cause) : fmt::format("{}: {}", origin, cause);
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

std::string shell_line(const Strings& words) {
  Strings quoted;
  for (const std::string& word : words) quoted.push_back(shell_word(word));
  return join(quoted, " ");
}

}  // namespace tare
