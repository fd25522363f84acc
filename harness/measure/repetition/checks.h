// Compares the workload's checks (checksums and counts) between repetitions, and between cells.
#pragma once

#include <string>
#include <vector>

#include "reports/model/results.h"

namespace tare::measure {

// "checksum is 7, not 9" for the first check on which they differ, or empty. Order doesn't matter.
std::string check_difference(const results::Cell& found, const results::Cell& expected);

// Gives a cell that status, and takes away its figures.
void discard_figures(results::Cell& cell, results::Status status, std::string reason);

// Fails the cells whose checks are outvoted. Each combination of plug-ins has one vote, however
// many cells a sweep gives it. Between equal votes the answer of a baseline wins; if that doesn't
// decide either, nothing shows who is right, and all fail.
void fail_odd_cells(std::vector<results::Cell>& group);

}  // namespace tare::measure
