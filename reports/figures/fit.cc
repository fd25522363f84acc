#include "reports/figures/fit.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tare::reports::figures {
namespace {

// The variance of Kendall's S, corrected for ties in x.
double rank_variance(const std::vector<Point>& points) {
  const auto term = [](double count) { return count * (count - 1) * (2 * count + 5) / 18; };
  std::map<double, double> ties;
  for (const Point& point : points) ++ties[point.x];
  double variance = term(static_cast<double>(points.size()));
  for (const auto& [x, count] : ties) variance -= term(count);
  return variance;
}

}  // namespace

std::optional<Line> fit_line(const std::vector<Point>& points) {
  std::vector<double> slopes;
  for (const Point& left : points) {
    for (const Point& right : points) {
      if (left.x < right.x) slopes.push_back((right.y - left.y) / (right.x - left.x));
    }
  }
  if (slopes.empty()) return std::nullopt;
  std::sort(slopes.begin(), slopes.end());
  const std::size_t count = slopes.size();
  Line line{.slope = {.value = stats::median(slopes)}};

  constexpr double kZFor95 = 1.96;
  const double rank =
      std::floor((static_cast<double>(count) - kZFor95 * std::sqrt(rank_variance(points))) / 2);
  if (rank >= 1) {
    line.slope.low = slopes[static_cast<std::size_t>(rank) - 1];
    line.slope.high = slopes[count - static_cast<std::size_t>(rank)];
  }
  std::vector<double> intercepts;
  intercepts.reserve(points.size());
  for (const Point& point : points) intercepts.push_back(point.y - line.slope.value * point.x);
  line.intercept = stats::median(std::move(intercepts));
  return line;
}

}  // namespace tare::reports::figures
