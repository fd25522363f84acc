// The pauses of imported logs.
#pragma once

#include <string_view>
#include <vector>

#include "reports/plots/plot.h"

namespace tare::reports {

// One measure of the heap's size, and the logs to draw against it.
struct HeapAxis {
  std::string_view column;  // Of the series `pauses`.
  std::string_view label;
  Cells logs;
};

// The first axis is live bytes, even if no log has them. Each log goes on the first axis for which
// it has sizes.
std::vector<HeapAxis> heap_axes(const Cells& logs);

// Adds each log's pauses, and its p99 at its median heap. The caption counts those left out.
void add_logs(Plot& plot, const HeapAxis& axis, const Palette& palette);

// The median x of `points`, which must not be empty.
double median_x(const std::vector<Point>& points);

}  // namespace tare::reports
