// Plots with a labelled row for each cell, which stay readable however many cells there are.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/plots/plot.h"

namespace tare::reports {

struct RowPart {
  std::string_view metric;
  std::string_view name;
  std::string_view colour;
};

struct RowSpec {
  Plot blank;          // The name, texts and x axis.
  std::string metric;  // Every cell has a value for it.
  std::string floor;   // A metric to mark with a cross, or empty.
  Mark floor_mark = Mark::kClock;
  std::string beside;  // A metric to mark with a hollow point, or empty.
  std::string beside_name;
  std::string subject = "tracer";  // Or "collector".
  std::span<const RowPart> parts;  // Of the metric, to stack as a bar from 0.
};

// Rows for the contestants, under a heading for each workload and set of parameters. Many headings
// make several plots, which share an axis.
std::vector<Plot> row_plots(const Cells& cells, const RowSpec& spec, const Palette& palette);

// The cells that differ in their contestant alone, each with the heading that they go under. Among
// tracers, that is the tracer and the probe sink. Among collectors, it is also the collector and
// the parameters that only some have.
std::vector<results::Named<Cells>> contests(const Cells& cells,
                                            std::string_view subject = "tracer");

// Among tracers: "compact", "probes=count", "compact, probes=trace".
std::string contestant(const Cell& cell);
// Among the collectors of a contest: "stw", "concurrent, barrier=insertion".
std::string contestant(const Cell& cell, const Cells& contest);

}  // namespace tare::reports
