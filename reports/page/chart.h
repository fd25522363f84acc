// Draws a plot inside a page. gnuplot's pictures shrink as a whole, which leaves text 6 pixels high
// on a phone. Here all text is HTML, which keeps its size and wraps, and only the data is SVG.
#pragma once

#include <string>

#include "reports/plots/plot.h"

namespace tare::reports {

// The title, subtitle, legend, axes and marks. It needs symbols_svg() and the style sheet.
std::string chart_html(const Plot& plot);

}  // namespace tare::reports
