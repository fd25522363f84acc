// Columns of text for a terminal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace tare::reports {

// Its heading, then a line for each row.
using TextColumn = std::vector<std::string>;

inline constexpr std::size_t kColumnGap = 2;

enum class Align : std::uint8_t { kLeft, kRight };

// Makes all the lines one width.
TextColumn padded(TextColumn lines, Align align);

// These take padded columns, and put a gap before each.
std::size_t width_of(const std::vector<TextColumn>& columns);
std::string line_of(const std::vector<TextColumn>& columns, std::size_t line);

}  // namespace tare::reports
