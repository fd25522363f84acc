// The pieces that several figures are drawn from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/figures/claim.h"

namespace tare::reports::figures {

inline constexpr Style kGrey{.colour = "555555"};
inline constexpr Style kVermilion{.colour = "D55E00", .point = 9};

// An empty curve with the name and look of the cell's "tracer" or "collector". `variant` is as for
// variant_of(), and `detail` follows the name.
Layer curve_for(const Cell& cell, const std::string& subject, const Measurements& saved,
                std::size_t variant = 0, const std::string& detail = {});

// Adds a point to `curve` for each cell, with the parameter as x and the metric as y.
Layer with_points(Layer curve, const Cells& cells, std::string_view parameter,
                  std::string_view metric);

// Fits the axes, and adds the plot unless it is empty. Returns it for finishing touches, or null.
Plot* add_plot(Plot plot, Assessment& assessment);

// These add a dashed reference line across a plot whose axes are already fitted.
void add_horizontal_line(Plot& plot, double y, std::string name);
void add_vertical_line(Plot& plot, double x, std::string name);

void set_ticks(Axis& axis, const std::vector<double>& places, std::string_view unit);
// Round binary ticks for a linear axis of bytes.
void set_binary_ticks(Axis& axis);

}  // namespace tare::reports::figures
