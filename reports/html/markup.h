// Pieces of HTML. Users' text reaches the page only through escape().
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/table/table.h"

namespace tare::reports {

// Printable text that is safe as content and within a quoted attribute.
std::string escape(std::string_view text);

// <tag>TEXT</tag>, escaped.
std::string element(std::string_view tag, std::string_view text);

// A table for each group of cells that has figures on those topics, then their footnotes.
std::string tables_html(const std::vector<Cells>& groups, const std::vector<Topic>& topics);

// gnuplot's SVG file as an element of a page, its ids made unique by `prefix`. Empty if `svg` is
// no such file.
std::string inline_svg(std::string_view svg, std::string_view prefix);

}  // namespace tare::reports
