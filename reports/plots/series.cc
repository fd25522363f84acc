#include "reports/plots/series.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/stats/median.h"

namespace tare::reports {

std::vector<Point> series_points(const Cell& cell, std::string_view series, std::string_view x,
                                 std::string_view y) {
  std::vector<Point> points;
  for (auto& part : series_parts(cell, series, "", x, y)) append_all(points, std::move(part.value));
  return points;
}

std::vector<results::Named<std::vector<Point>>> series_parts(const Cell& cell,
                                                             std::string_view series,
                                                             std::string_view by,
                                                             std::string_view x,
                                                             std::string_view y) {
  const Series* table = results::find(cell.series, series);
  if (table == nullptr || cell.status != results::Status::kOk) return {};
  const auto index_of = [&](std::string_view name) {
    return static_cast<std::size_t>(std::find(table->columns.begin(), table->columns.end(), name) -
                                    table->columns.begin());
  };
  const std::size_t by_index = index_of(by);
  const std::size_t x_index = index_of(x);
  const std::size_t y_index = index_of(y);
  const auto text_of = [](const auto& value) { return fmt::format("{}", value); };
  std::vector<std::string> names;
  std::vector<results::Named<std::vector<Point>>> parts;
  for (const auto& row : table->rows) {
    if (std::max(x_index, y_index) >= row.size()) continue;
    const double* x_value = std::get_if<double>(&row[x_index]);
    const double* y_value = std::get_if<double>(&row[y_index]);
    if (x_value == nullptr || y_value == nullptr || !std::isfinite(*x_value) ||
        !std::isfinite(*y_value))
      continue;
    const std::string name = by_index < row.size() ? std::visit(text_of, row[by_index]) : "";
    const std::size_t index = add_once(names, name);
    if (index == parts.size()) parts.push_back({name});
    parts[index].value.push_back({.x = *x_value, .y = *y_value});
  }
  return parts;
}

std::vector<Point> medians_by_x(const std::vector<Point>& points, std::size_t fewest) {
  std::map<double, std::vector<double>> ys_by_x;
  for (const Point& point : points) ys_by_x[point.x].push_back(point.y);
  std::vector<Point> medians;
  for (const auto& [x, ys] : ys_by_x) {
    if (ys.size() >= fewest) medians.push_back({.x = x, .y = stats::median(ys)});
  }
  return medians;
}

}  // namespace tare::reports
