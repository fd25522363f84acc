#include "reports/terminal/text_columns.h"

#include <algorithm>

#include "reports/formats/text.h"

namespace tare::reports {

TextColumn padded(TextColumn lines, Align align) {
  std::size_t width = 0;
  for (const std::string& line : lines) width = std::max(width, display_width(line));
  for (std::string& line : lines) {
    line.insert(align == Align::kLeft ? line.size() : 0, width - display_width(line), ' ');
  }
  return lines;
}

std::size_t width_of(const std::vector<TextColumn>& columns) {
  std::size_t width = 0;
  for (const TextColumn& lines : columns) width += kColumnGap + display_width(lines.front());
  return width;
}

std::string line_of(const std::vector<TextColumn>& columns, std::size_t line) {
  std::string text;
  for (const TextColumn& lines : columns) text.append(kColumnGap, ' ').append(lines[line]);
  return text;
}

}  // namespace tare::reports
