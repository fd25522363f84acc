// Plots and series as CSV files, with LF line ends.
#pragma once

#include <string>
#include <vector>

#include "reports/formats/escaping.h"
#include "reports/plots/plot.h"

namespace tare::reports {

// A line for each point, layer after layer, under one line of headings.
std::string plot_csv(const Plot& plot);

// For each name of a series, the rows of all cells, each led by its cell's name and settings.
std::vector<results::Named<std::string>> series_csvs(const Cells& cells);

}  // namespace tare::reports
