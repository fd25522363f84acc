#include "reports/formats/escaping.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "reports/formats/text.h"

namespace tare::reports {

std::string escape(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"";
  constexpr std::array<std::string_view, 4> kEntities{"&amp;", "&lt;", "&gt;", "&quot;"};
  std::string out;
  for (const char& letter : printable(text)) {
    const std::size_t special = kSpecial.find(letter);
    out += special == std::string_view::npos ? std::string_view(&letter, 1) : kEntities[special];
  }
  return out;
}

std::string escape_lines(std::string_view text) {
  std::string out;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    out += escape(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return out + escape(text);
}

std::string csv_field(std::string_view text) {
  std::string field = printable(text);
  const std::size_t first = field.find_first_not_of(' ');
  if (first != std::string::npos && field.find_first_of("=+-@") == first) field.insert(0, 1, '\'');
  // Semicolons too: where they are the separator, a formula could start after one.
  if (field.find_first_of(",;\"") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char letter : field) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string csv_field(std::optional<double> number) {
  return number && std::isfinite(*number) ? fmt::format("{}", *number) : "";
}

std::string markdown_text(std::string_view text) {
  std::string out;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*_[]<>|&~$#!").find(letter) != std::string_view::npos) out += '\\';
    const bool may_link = letter == '@' || letter == '#' || (letter == '/' && out.ends_with(':'));
    out += letter;
    if (may_link) out += "&#8203;";  // A zero-width space: a backslash does not stop autolinks.
  }
  return out;
}

std::string markdown_code_span(std::string_view text, bool in_table) {
  std::string body;
  for (const char letter : printable(text)) {
    if (letter == '|' && in_table) body += '\\';
    body += letter;
  }
  if (body.empty()) return "";
  std::string fence = "`";
  while (body.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", body);
}

}  // namespace tare::reports
