// A plot as data: what to draw, independent of how gnuplot or the page draws it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tare/metrics.h"

#include "reports/plots/axis.h"
#include "reports/plots/palette.h"

namespace tare::reports {

enum class Mark : std::uint8_t {
  kScatter,      // Small, translucent points.
  kCurve,        // Points joined by a line, with intervals in y.
  kRow,          // A point with an interval in x.
  kClock,        // A grey cross at the bare cost of the clock, in a row.
  kNoise,        // A grey cross at the machine's noise, in a row.
  kNoiseCurve,   // A thin dashed line, for the noise under a curve.
  kBar,          // Part of a row's bar: x is its size, and it reaches from low to high.
  kOutOfMemory,  // A cross at the top of the plot; its y means nothing.
  kFit,          // A line that was fitted to other points.
  kReference,    // A dashed line at a level that was given, not measured.
  kColumn,       // Of a histogram: it reaches from low to high in x, and from 0 to y.
  kSpan,         // In a row, a span from low to high of size x. Even the shortest is visible.
  kRing,         // A ring that highlights a point of another layer.
};

struct Point {
  double x = 0;
  double y = 0;
  std::optional<double> low;
  std::optional<double> high;
  OpenEnum<Source> source{""};  // Of the figure, as a metric has it.
  std::string note;             // Shown with its values in a page.
};

struct Layer {
  Mark mark = Mark::kCurve;
  std::string name;
  bool in_legend = true;
  Style style;
  std::vector<Point> points;
  // In a page, the layers of one series are hidden and shown together. Empty for its name.
  std::string series;
  bool halo = false;  // White around a curve's points, which a dense cloud would otherwise hide.
};

// In a plot of rows, the text on the line at y = its index. A heading has no figure.
struct RowText {
  std::string label;
  std::string figure;
  bool heading = false;
  std::optional<Style> style;  // Of the plug-in that the row is about, if any.
};

struct Plot {
  std::string name;  // Its files are named after this.
  std::string title;
  std::string subtitle;  // What a reader must know to understand the picture without its caption.
  std::vector<std::string> caption;
  Axis x;
  Axis y;                     // Unused in a plot of rows.
  std::vector<RowText> rows;  // Empty unless this is a plot of rows.
  std::vector<Layer> layers;
  bool with_pdf = false;
  double row_scale = 1;  // In the picture files, how much taller than a line of text a row is.
};

}  // namespace tare::reports
