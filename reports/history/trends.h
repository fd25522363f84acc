// A history's plots: one for each metric of each comparison, with a curve for each plug-in. A curve
// whose level changes gets a plot to itself.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "reports/history/history.h"
#include "reports/plots/plot.h"

namespace tare::history {

// What one plot will show.
struct Trend {
  struct Curve {
    std::size_t series = 0;
    std::string name;
    reports::Style style;
  };

  std::string comparison;
  std::vector<Curve> curves;
  bool has_change = false;
};

// Grouped by comparison, with the metrics in the order of the report's tables.
std::vector<Trend> trends_of(const History& history);

reports::Plot plot_of(const History& history, const Trend& trend);

}  // namespace tare::history
