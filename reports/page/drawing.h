// A plot's files.
#pragma once

#include <string>
#include <vector>

#include "reports/page/folder.h"
#include "reports/plots/plot.h"

namespace tare::reports {

// The page draws `plot` itself, so a figure is whole even if it has no files.
struct Figure {
  Plot plot;
  std::string stem;                // Of its files in plots/.
  std::vector<std::string> files;  // Those that exist, such as "plots/STEM.svg".
  std::string failure;             // Why gnuplot's pictures are not all among them.

  // If so, it is the first of `files`.
  bool has_svg() const { return !files.empty() && files.front().ends_with(".svg"); }
};

// Writes the plot's CSV and script into the folder's plots/, and has gnuplot draw the pictures.
// What gnuplot could not do is added to `warnings`, once.
Figure draw_plot(Plot plot, Folder& folder, std::vector<std::string>& warnings);

}  // namespace tare::reports
