// Which cells say something about collectors, and which of them to show.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/model/labels/cells.h"

namespace tare::reports {

// The cells that have the metric or ran out of memory, by experiment: those that compare collectors
// or sweep the heap's size or the rate if any do, and otherwise all. Imported cells are left out.
std::vector<Cells> collection_experiments(const Cells& cells, std::string_view metric);

// The same, without those that only compare tracers or probe sinks.
std::vector<Cells> collector_experiments(const Cells& cells, std::string_view metric);

// The cells that are part of a sweep of `parameter`, with the other collectors' beside them.
Cells in_sweep_of(const Cells& cells, const std::string& parameter);

// The cells at one setting of the heap's size and the rate: where most succeeded, then where `live`
// is largest, then at the default headroom, then the last.
Cells at_one_size(const Cells& cells);

// in_sweep_of(cells, "live") if `live` is swept, and otherwise at_one_size(cells).
Cells by_live_size(const Cells& cells);

// What `select` keeps of each of collector_experiments(), together.
Cells collector_cells(const Cells& cells, std::string_view metric, Cells (*select)(const Cells&));

// As label(), but first names the sizes that are in force, since at_one_size() may have left out
// the others: "live=1GiB, headroom=100, workers=2".
std::string sized_label(const Cell& cell, const Dimensions& dimensions);

// The cell's parameter `live`, in bytes; 0 if it has none.
double wanted_live_bytes(const Cell& cell);

}  // namespace tare::reports
