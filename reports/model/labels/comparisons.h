// Which cells may be set against one another.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/model/labels/cells.h"

namespace tare::reports {

// Cells that differ in their contestant alone.
struct Comparison {
  std::string heading;  // "events (shape=ints)".
  Cells cells;
  Dimensions label_dimensions;

  // "compact", "probes=count", "concurrent, barrier=insertion", "mine (non-conforming)".
  std::string cell_label(const Cell& cell) const;
};

// Among tracers, a contestant is the tracer, the probe sink and any plug-in's own parameters. Among
// collectors, it is the collector too. `subject` is "tracer" or "collector".
std::vector<Comparison> comparisons(const Cells& cells, std::string_view subject = "tracer");

}  // namespace tare::reports
