#pragma once

#include <string>
#include <vector>

#include "reports/plots/plot.h"

namespace tare::reports {

struct Figure {
  Plot plot;
  std::string stem;     // Of its files in plots/.
  std::string svg;      // As inline_svg() gives it; empty if it could not be drawn...
  std::string failure;  // ...and why.
};

struct Figures {
  std::vector<Figure> overhead;
  std::vector<Figure> footprint;
  std::vector<Figure> pauses;
  std::vector<Figure> stalls;
  std::vector<Figure> latency;
  std::vector<Figure> collection_cost;
  std::vector<Figure> retention;
};

// The whole of report.html, which loads nothing and runs no script.
std::string page_html(const results::Results& results, const Figures& figures);

}  // namespace tare::reports
