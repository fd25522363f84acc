// One colour and shape for each plug-in, the same in every plot.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "reports/model/labels/cells.h"

namespace tare::reports {

struct Style {
  std::string_view colour = "000000";  // As RRGGBB.
  int point = 7;                       // gnuplot's point type.
  int dash = 1;                        // gnuplot's dash type.
};

// Of Google Benchmark's cells, which have no plug-in.
inline constexpr Style kBenchmarkStyle{.colour = "0072B2"};

// The style for a further curve of one plug-in: the same colour, with another dash and point. Step
// 1 gives the hollow form of the first point.
Style variant_of(Style first, std::size_t step);

class Palette {
 public:
  // tare's own plug-ins have the same style in every report. Other plug-ins, and imported logs,
  // take the styles that these cells leave unused, in order of appearance.
  explicit Palette(const Cells& cells);

  // The style of the plug-in that sets `cell` apart in a plot that varies in `dimensions`.
  // `subject` is the kind that the plot is about: "tracer" or "collector". Further curves of one
  // plug-in count up `variant`, which keeps the colour and changes the rest.
  Style style(const Cell& cell, const Dimensions& dimensions, std::string_view subject,
              std::size_t variant = 0) const;

 private:
  std::vector<results::Named<Style>> styles_;  // By "KIND=PLUGIN".
};

}  // namespace tare::reports
