// A plot in a page. gnuplot's pictures shrink as a whole, so that a phone gets text of 6 pixels.
// Here all text is HTML, which keeps its size and wraps, and only the marks are SVG.
#pragma once

#include <string>

#include "reports/plots/plot.h"

namespace tare::reports {

// The title, subtitle, legend, axes and marks. It needs symbols_svg() and the style sheet.
std::string chart_html(const Plot& plot);

}  // namespace tare::reports
