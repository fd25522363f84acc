// Which collector and heap to give a program, with the evidence.
#pragma once

#include <string>
#include <vector>

#include "reports/model/labels/cells.h"

namespace tare::reports {

// For one piece of work: cells that differ only in their collector and the size of their heap.
struct Advice {
  const Cell* recommended = nullptr;  // Null if no cell is shown to meet the goals.
  std::string conclusion;
  Strings evidence;  // A sentence for each collector.
};

// It recommends the smallest heap that meets every goal, and at that size the collector that takes
// the least CPU time. With no goals, it advises only on a command whose heap was swept, and
// recommends the smallest heap that costs within a tenth of the cheapest. Throws UsageError for a
// malformed goal.
std::vector<Advice> advise(const results::Results& results);

// Sets Results::recommended.
void save_recommendations(results::Results& results);

}  // namespace tare::reports
