#pragma once

#include <string>
#include <vector>

#include "reports/page/drawing.h"

namespace tare::reports {

struct Figures {
  std::vector<Figure> overhead;
  std::vector<Figure> footprint;
  std::vector<Figure> pauses;
  std::vector<Figure> logs;
  std::vector<Figure> stalls;
  std::vector<Figure> latency;
  std::vector<Figure> collection_cost;
  std::vector<Figure> retention;
  std::vector<Figure> counters;
  std::vector<Figure> benchmarks;
};

// The whole of report.html, for results from for_display().
std::string page_html(const results::Results& results, const Figures& figures);

}  // namespace tare::reports
