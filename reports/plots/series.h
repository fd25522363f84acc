#pragma once

#include <string_view>
#include <vector>

#include "reports/plots/plot.h"

namespace tare::reports {

// Two columns of the cell's series, from every row in which both are finite numbers.
std::vector<Point> series_points(const Cell& cell, std::string_view series, std::string_view x,
                                 std::string_view y);

// The same, grouped by the rows' values in the column `by`, in order of first appearance. If the
// series has no such column, all rows form one group, named "".
std::vector<results::Named<std::vector<Point>>> series_parts(const Cell& cell,
                                                             std::string_view series,
                                                             std::string_view by,
                                                             std::string_view x,
                                                             std::string_view y);

// For each x that at least `fewest` of the points have, a point at the median of their y.
std::vector<Point> medians_by_x(const std::vector<Point>& points, std::size_t fewest = 1);

}  // namespace tare::reports
