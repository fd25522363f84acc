// Tables in a page, which its script sorts by value.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/model/labels/table.h"

namespace tare::reports {

struct TableCell {
  std::string html;
  std::optional<double> key;  // To sort by. Cells without one come last, sorted by text.
  std::string css_class;
};

struct TableRow {
  std::vector<TableCell> cells;
  std::string id;  // For links, if not empty.
};

struct HtmlTable {
  std::vector<std::string> headings_html;
  std::size_t labels = 1;  // The first columns, which name a row and are set to the left.
  std::vector<TableRow> rows;
};

// A name or a setting. Sizes and counts such as "1GiB" and "100k" sort by what they stand for.
TableCell label_cell(std::string_view text);

// A value, with small print under it.
TableCell value_cell(double key, std::string_view text, std::string_view detail);

// Empty if it has no rows. One too wide for a window of 1280 pixels is split, and repeats its
// labels.
std::string table_html(const HtmlTable& html_table);

// A table for each group of cells that has figures on those topics, then their footnotes.
std::string tables_html(const std::vector<Cells>& groups, const std::vector<Topic>& topics);

}  // namespace tare::reports
