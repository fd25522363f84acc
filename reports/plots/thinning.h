#pragma once

#include <vector>

#include "reports/plots/plot.h"

namespace tare::reports {

// Keeps only the highest point in each square of a logarithmic grid. `grid` is the side of a
// square, such as 0.02 for 2%. Unlike random sampling this loses no outlier, only points that would
// overlap another.
void thin(std::vector<Point>& points, double grid);

// The same where x is on a linear axis from 0.
void thin_in_time(std::vector<Point>& points);

}  // namespace tare::reports
