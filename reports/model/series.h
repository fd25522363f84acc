#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "reports/model/results.h"

namespace tare::results {

// A column of the cell's series. Empty if there is none, or it holds any text.
inline std::vector<double> numbers_in(const Cell& cell, std::string_view series,
                                      std::string_view column) {
  const Series* table = find(cell.series, series);
  if (table == nullptr) return {};
  const auto index =
      static_cast<std::size_t>(std::ranges::find(table->columns, column) - table->columns.begin());
  std::vector<double> numbers;
  for (const std::vector<Value>& row : table->rows) {
    const double* number = index < row.size() ? std::get_if<double>(&row[index]) : nullptr;
    if (number == nullptr) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace tare::results
