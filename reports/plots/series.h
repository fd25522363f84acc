#pragma once

#include <string_view>
#include <vector>

#include "reports/plots/plot.h"

namespace tare::reports {

// Two columns of the cell's series, from every row in which both are finite numbers.
std::vector<Point> series_points(const Cell& cell, std::string_view series, std::string_view x,
                                 std::string_view y);

// The same, parted by the rows' values in the column `by`, in order of first appearance. Rows of a
// series that has no such column are one part, named "".
std::vector<results::Named<std::vector<Point>>> series_parts(const Cell& cell,
                                                             std::string_view series,
                                                             std::string_view by,
                                                             std::string_view x,
                                                             std::string_view y);

}  // namespace tare::reports
