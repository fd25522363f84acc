// Fits a straight line by the Theil-Sen estimator, which is robust to outliers.
#pragma once

#include <optional>
#include <vector>

#include "reports/plots/plot.h"
#include "reports/stats/median.h"

namespace tare::reports::figures {

struct Line {
  // The median of the slopes between all pairs of points. Its 95% interval, from Kendall's rank
  // test, assumes only that the points are independent; too few points have none.
  stats::Estimate slope;
  double intercept = 0;

  double at(double x) const { return intercept + slope.value * x; }
};

// Empty unless two points differ in x.
std::optional<Line> fit_line(const std::vector<Point>& points);

}  // namespace tare::reports::figures
