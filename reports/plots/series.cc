#include "reports/plots/series.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reports/formats/text.h"

namespace tare::reports {

std::vector<Point> series_points(const Cell& cell, std::string_view series, std::string_view x,
                                 std::string_view y) {
  std::vector<Point> points;
  for (const auto& part : series_parts(cell, series, "", x, y)) {
    points.insert(points.end(), part.value.begin(), part.value.end());
  }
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
    const double* across = std::get_if<double>(&row[x_index]);
    const double* up = std::get_if<double>(&row[y_index]);
    if (across == nullptr || up == nullptr || !std::isfinite(*across) || !std::isfinite(*up))
      continue;
    const std::string name = by_index < row.size() ? std::visit(text_of, row[by_index]) : "";
    const std::size_t index = add_once(names, name);
    if (index == parts.size()) parts.push_back({name});
    parts[index].value.push_back({.x = *across, .y = *up});
  }
  return parts;
}

}  // namespace tare::reports
