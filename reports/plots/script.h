#pragma once

#include <string>

#include "reports/plots/plot.h"

namespace tare::reports {

// A gnuplot 5 script that reads STEM.csv, as plot_csv() writes it, and draws STEM.svg and STEM.png.
std::string gnuplot_script(const Plot& plot, const std::string& stem);

}  // namespace tare::reports
