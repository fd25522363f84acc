// Selects the cells for the plots and findings about collectors.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/model/labels/cells.h"

namespace tare::reports {

// For each experiment, the cells that have the metric or ran out of memory. If any experiments vary
// something other than the tracer and the probe sink, only those are returned. Imported cells are
// left out.
std::vector<Cells> collection_experiments(const Cells& cells, std::string_view metric);

// The same, without those that only compare tracers or probe sinks.
std::vector<Cells> collector_experiments(const Cells& cells, std::string_view metric);

// The cells that are part of a sweep of `parameter`, along with the cells of other collectors at
// the same settings.
Cells in_sweep_of(const Cells& cells, const std::string& parameter);

// The cells at a single setting of the heap's size and the request rate. It prefers the setting at
// which most collectors succeeded, then the largest `live`, then the default headroom, and then the
// last one.
Cells at_one_size(const Cells& cells);

// in_sweep_of(cells, "live") if `live` is swept, and otherwise at_one_size(cells).
Cells by_live_size(const Cells& cells);

// Applies `select` to each of collector_experiments(), and joins the cells that have the metric.
Cells collector_cells(const Cells& cells, std::string_view metric, Cells (*select)(const Cells&));

// As label(), but it always starts with the heap's size and the rate, since at_one_size() may have
// chosen among several: "live=1GiB, headroom=100, workers=2".
std::string sized_label(const Cell& cell, const Dimensions& dimensions);

// The cell's heap limit. Without one, a log has the largest heap that it shows, and any other cell
// its peak memory.
std::optional<double> heap_size_of(const Cell& cell);

// The cell's parameter `live`, in bytes; 0 if it has none.
double wanted_live_bytes(const Cell& cell);

}  // namespace tare::reports
