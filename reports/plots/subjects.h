// The report's plots, drawn from whichever of the cells suit them. Each may give none, or several.
#pragma once

#include <vector>

#include "reports/plots/plot.h"

namespace tare::reports {

// overhead_ratio for the real workloads, and ns_per_event beside clock_ns for `events`.
std::vector<Plot> overhead_plots(const Cells& cells, const Palette& palette);

// Overhead and misses per operation against the working set, for `footprint`.
std::vector<Plot> footprint_plots(const Cells& cells, const Palette& palette);

// Every pause, and each cell's p99, against the live heap.
std::vector<Plot> pause_plots(const Cells& cells, const Palette& palette);

// The cells that pause_plots() draws, by experiment: those that sweep `live` or compare collectors
// if any do, and otherwise all that paused.
std::vector<Cells> pause_experiments(const Cells& cells);

// retention_events against the budget, and survival against age at one budget.
std::vector<Plot> retention_plots(const Cells& cells, const Palette& palette);

// The cell's `budget_bytes`, or else its parameter `budget`; 0 if it has neither.
double budget_of(const Cell& cell);

}  // namespace tare::reports
