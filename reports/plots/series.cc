#include "reports/plots/series.h"

#include <algorithm>
#include <cmath>

namespace tare::reports {

std::vector<Point> series_points(const Cell& cell, std::string_view series, std::string_view x,
                                 std::string_view y) {
  const results::Series* table = results::find(cell.series, series);
  if (table == nullptr || cell.status != results::Status::kOk) return {};
  const auto index_of = [&](std::string_view name) {
    return static_cast<std::size_t>(std::find(table->columns.begin(), table->columns.end(), name) -
                                    table->columns.begin());
  };
  const std::size_t x_index = index_of(x);
  const std::size_t y_index = index_of(y);
  std::vector<Point> points;
  for (const auto& row : table->rows) {
    if (std::max(x_index, y_index) >= row.size()) continue;
    const double* across = std::get_if<double>(&row[x_index]);
    const double* up = std::get_if<double>(&row[y_index]);
    if (across != nullptr && up != nullptr && std::isfinite(*across) && std::isfinite(*up)) {
      points.push_back({.x = *across, .y = *up});
    }
  }
  return points;
}

}  // namespace tare::reports
