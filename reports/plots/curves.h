// Plots of a curve for each plug-in along a swept parameter.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/plots/plot.h"

namespace tare::reports {

// Cells that differ in nothing but the swept parameter.
struct Curve {
  std::string name;
  Style style;
  Cells cells;
};

// The curves of one plot.
struct Panel {
  std::string name;      // What sets it apart from the other panels; empty if it is the only one.
  std::string settings;  // What its cells have in common.
  std::vector<Curve> curves;
};

// Sorts one workload's cells into curves along the parameter `swept`. If there are too many curves
// for one plot, each setting of the other shared parameters gets a panel. `subject` is "tracer" or
// "collector".
std::vector<Panel> panels_of(const Cells& cells, const std::string& swept,
                             const std::string& subject, const Palette& palette);

// A copy of `base`, with the panel's name in its name and title, and its settings in the caption.
Plot plot_for(const Panel& panel, Plot base);

// The metric at `x`, its value and interval divided by `divisor`.
Point point_of(double x, const Metric& metric, double divisor = 1);

// Returns `own` if no curve of the plot has that colour yet, and otherwise the colour's next
// variant.
Style next_style(const Plot& plot, Style own);

// Says in the caption at which settings of `swept` the curve's cells ran out of memory.
void note_out_of_memory(Plot& plot, const Curve& curve, const std::string& swept);

// Fits the axes to the layers and adds the plot to `plots`, unless it has nothing to show. Points
// that a logarithmic axis has no place for are left out, and the caption says so.
void finish_plot(Plot plot, std::vector<Plot>& plots);

}  // namespace tare::reports
