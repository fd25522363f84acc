// Draws a plot's marks (points, lines and bars) as SVG that fills the box that the page gives it.
//
// Symbols are placed in percentages, and lines are stretched without their strokes, so neither is
// distorted at any width. Each layer is a <g> that also lists, in data-values, what the script
// shows for its points: a line of "LEFT RIGHT TOP RUN TEXT" for each. The first three are
// thousandths of the box, and RUN is a history's run, or 0.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "reports/plots/plot.h"

namespace tare::reports {

// Defines the point symbols that the layers refer to. A page includes it once.
std::string symbols_svg();

// How far along the axis `value` lies, from 0 to 1, or beyond if it is outside its range.
double share_along(const Axis& axis, double value);

// Lines across the box at the ticks, and a darker one at 1×.
std::string grid_svg(const Plot& plot);

// `points` are all of the layer's, or in a plot of rows, those of one row. `series` is the number
// of the legend entry that hides and shows the layer.
std::string layer_svg(const Plot& plot, const Layer& layer, const std::vector<Point>& points,
                      std::size_t series);

// A small picture of the mark, to stand before its name.
std::string swatch_html(Mark mark, const Style& style);

}  // namespace tare::reports
