// Plots with a labelled row for each cell, which stay readable however many cells there are.
#pragma once

#include <string>
#include <vector>

#include "reports/plots/plot.h"

namespace tare::reports {

struct RowSpec {
  Plot blank;          // The name, texts and x axis.
  std::string metric;  // Every cell has a value for it.
  std::string floor;   // A metric to mark beside it, or empty.
};

// Rows for the tracers and probe sinks, under a heading for each workload and set of parameters.
// Many headings make several plots, which share an axis.
std::vector<Plot> row_plots(const Cells& cells, const RowSpec& spec, const Palette& palette);

// The cells that differ in tracer and probes alone, each with the heading that they go under.
std::vector<results::Named<Cells>> contests(const Cells& cells);

// "compact", "probes=count", "compact, probes=trace".
std::string contestant(const Cell& cell);

}  // namespace tare::reports
