// The plots of the report. Each function picks the cells that suit it, and may return any number of
// plots.
#pragma once

#include <vector>

#include "reports/plots/plot.h"

namespace tare::reports {

// overhead_ratio for the real workloads, and ns_per_event beside clock_ns for `events`.
std::vector<Plot> overhead_plots(const Cells& cells, const Palette& palette);

// Overhead and misses per operation against the working set, for `footprint`.
std::vector<Plot> footprint_plots(const Cells& cells, const Palette& palette);

// Cache misses and instructions in rows, for the other workloads.
std::vector<Plot> counter_plots(const Cells& cells, const Palette& palette);

// Every pause, and each cell's p99 or median, against the heap's size, with imported logs, and a
// second plot that splits the pauses by phase.
std::vector<Plot> pause_plots(const Cells& cells, const Palette& palette);

// For commands and for imported logs: each collector's longest pause against its heap limit, and
// beside it the longest stall.
std::vector<Plot> hold_plots(const Cells& cells, const Palette& palette);

// The percentiles of imported logs, and their pauses in time.
std::vector<Plot> log_plots(const Cells& cells, const Palette& palette);

// A row for each of other tools' benchmarks, and for each plain command.
std::vector<Plot> benchmark_plots(const Cells& cells, const Palette& palette);

// Stalls beside pauses and the noise floor, the time spent in them, and mutator utilisation.
std::vector<Plot> stall_plots(const Cells& cells, const Palette& palette);

// Percentiles of request latency against the heap or the rate, or in rows if neither is swept.
std::vector<Plot> latency_plots(const Cells& cells, const Palette& palette);

// The series `latency_causes` as stacked bars: of cells with requests, and of the others.
std::vector<Plot> request_cause_plots(const Cells& cells, const Palette& palette);
std::vector<Plot> stall_cause_plots(const Cells& cells, const Palette& palette);

// CPU time in its parts, and time against peak memory as the headroom or the heap limit varies.
std::vector<Plot> collection_cost_plots(const Cells& cells, const Palette& palette);

// Lower-bound overhead against the heap's size, the smallest heaps, and fragmentation over time.
std::vector<Plot> heap_plots(const Cells& cells, const Palette& palette);

// The main figures against each swept parameter that has no plot of its own.
std::vector<Plot> sweep_plots(const Cells& cells, const Palette& palette);

// retention_events against the budget, and survival against age at one budget.
std::vector<Plot> retention_plots(const Cells& cells, const Palette& palette);

// The cell's `budget_bytes`, or else its parameter `budget`; 0 if it has neither.
double budget_of(const Cell& cell);

}  // namespace tare::reports
