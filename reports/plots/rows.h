// Plots with a labelled row for each cell, which stay readable however many cells there are.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/model/labels/comparisons.h"
#include "reports/plots/plot.h"
#include "runtime/base/function_ref.h"
#include "tare/metric_table.h"

namespace tare::reports {

struct RowPart {
  MetricInfo metric;
  std::string_view colour;
};

struct RowSpec {
  Plot base;           // The name, texts and x axis.
  std::string metric;  // Every cell has a value for it.
  std::string floor;   // A metric to mark with a cross, or empty.
  Mark floor_mark = Mark::kClock;
  std::string beside;  // A metric to mark with a hollow point, or empty.
  std::string beside_name;
  std::string subject = "tracer";  // Or "collector".
  std::span<const RowPart> parts;  // The metric's parts, which are stacked as a bar from 0.
};

// A row for each cell, under a heading for each comparison. If there are too many rows, they are
// split over several plots that share an axis.
std::vector<Plot> row_plots(const Cells& cells, const RowSpec& spec, const Palette& palette);

// Lays the rows out likewise, on copies of `base`. `add_row` draws one.
std::vector<Plot> stack_rows(const Plot& base, const Cells& cells, std::string_view subject,
                             FunctionRef<void(Plot&, const Cell&, const Comparison&)> add_row);

// The x axis that row_plots() would use: logarithmic if the figures are far apart.
Axis row_axis(const Cells& cells, const RowSpec& spec);

// Adds " (1 of 3)" and so on to their titles, if there are several.
void number_titles(std::vector<Plot>& plots);

}  // namespace tare::reports
