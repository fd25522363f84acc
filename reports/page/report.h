#pragma once

#include <string>
#include <vector>

#include "reports/model/results.h"

namespace tare::reports {

struct Report {
  std::string page;                   // The path of report.html.
  std::vector<std::string> plots;     // The paths of the SVG files drawn.
  std::vector<std::string> warnings;  // For standard error: what could not be drawn, and why.
};

// Writes report.html, plots/ and series/ into `dir`, which is made if need be, and removes what an
// earlier report left there that this one doesn't replace. It leaves results.json alone. A missing
// or failing gnuplot is a warning; a folder that can't be written is a UsageError.
Report write_report(const results::Results& results, const std::string& dir);

}  // namespace tare::reports
