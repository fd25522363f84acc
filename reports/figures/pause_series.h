// What the two figures of pause against heap share.
#pragma once

#include <string>
#include <vector>

#include "reports/figures/claim.h"

namespace tare::reports::figures {

// One collector in one mode, along the sweep of `live`.
struct PauseSeries {
  std::string collector;
  std::string mode;  // The setting that isn't the collector's default, if any.
  Layer curve;       // Each cell's p99.
  Layer scatter;     // Every pause.
  Cells cells;
};

inline constexpr std::string_view kInsertionMode = "barrier=insertion";
inline constexpr std::string_view kStoppedGoMode = "gcstoptheworld=1";

// The p99 pause, or the longest if there were too few for that. Null if the cell has neither.
const Metric* pause_tail(const Cell& cell);

bool is_of_heap_sweep(const Cell& cell);
std::vector<PauseSeries> pause_series(const Cells& cells, const Measurements& saved);
const PauseSeries* find_series(const std::vector<PauseSeries>& all, std::string_view collector,
                               std::string_view mode = {});

// A point for each repetition: the live heap, and the median of the longest kind of pause. Lines
// are fitted to these and not to single pauses, because a cycle's two pauses differ in length, and
// the pauses of one process are not independent.
std::vector<Point> longer_pauses(const Cells& cells);

// Whether the sizes, rising, are enough to show a trend. If not, `evidence` says so.
bool shows_a_trend(const std::vector<double>& live_sizes, Evidence& evidence);

// With both axes named, and nothing drawn.
Plot pause_plot(std::string title, std::string subtitle, bool log);

}  // namespace tare::reports::figures
