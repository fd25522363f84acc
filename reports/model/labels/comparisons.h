// Groups cells so that each group compares plug-ins on the same work.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/model/labels/cells.h"

namespace tare::reports {

// Cells that differ only in the plug-ins being compared, and in those plug-ins' own parameters.
struct Comparison {
  std::string heading;  // "events (shape=ints)".
  Cells cells;
  Dimensions label_dimensions;

  // "compact", "probes=count", "concurrent, barrier=insertion", "mine (non-conforming)".
  std::string cell_label(const Cell& cell) const;
};

// `subject` is "tracer" or "collector". The cells of a comparison may differ in their tracer and
// probe sink, and if the subject is "collector", in their collector too.
std::vector<Comparison> comparisons(const Cells& cells, std::string_view subject = "tracer");

// Leaves in each heading only as many settings as tell it from the others.
void shorten_headings(std::vector<Comparison>& comparisons);

}  // namespace tare::reports
