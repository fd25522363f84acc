// Tables in a page, which its script sorts by value.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/model/labels/table.h"

namespace tare::reports {

struct Box {
  std::string html;
  std::optional<double> key;  // Sorts before any box without one; those sort by their text.
  std::string css_class;
};

struct GridRow {
  std::vector<Box> boxes;
  std::string id;  // For links, if not empty.
};

struct Grid {
  std::vector<std::string> headings_html;
  std::size_t labels = 1;  // The first columns, which name a row and are set to the left.
  std::vector<GridRow> rows;
};

// A name or a setting. Sizes and counts such as "1GiB" and "100k" sort by what they stand for.
Box label_box(std::string_view text);

// A figure, with small print under it.
Box figure_box(double key, std::string_view text, std::string_view detail);

// Empty if it has no rows.
std::string grid_html(const Grid& grid);

// A table for each group of cells that has figures on those topics, then their footnotes.
std::string tables_html(const std::vector<Cells>& groups, const std::vector<Topic>& topics);

}  // namespace tare::reports
