// From repetitions to the cells of results.json.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/launch/protocol.h"
#include "harness/measure/planning/plan.h"
#include "reports/model/missing.h"

namespace tare::measure {

// What has been measured of one cell so far.
struct Measurements {
  std::vector<launch::Repetition> rounds;
  std::optional<launch::Repetition> simulation;
};

struct Verdict {
  results::Status status = results::Status::kOk;
  std::string reason;
};

// The first thing that went wrong with the cell, taken alone.
Verdict verdict_on(const PlannedCell& planned, const Measurements& measured);

// Whether the cell needs no more rounds: it has them all, or one has already voided it.
bool rounds_done(const PlannedCell& planned, const Measurements& measured);

// Under auto, whether no round has counted one of the counters that Callgrind can stand in for.
// Before the first round it is taken to be so.
bool needs_simulation(const PlannedCell& planned, const Measurements& measured);

// The cells that still need a round or their simulation. `measured` is in the order of plan.cells.
results::Missing unfinished_cells(const Plan& plan, const std::vector<Measurements>& measured);

// Figures with their intervals, the simulated counters, and every round's series. If a repetition
// went wrong or their checks differ, it has the status and reason instead.
results::Cell summarise_cell(const PlannedCell& planned, const Measurements& measured);

// Those cells of a group whose rounds are done, checked against each other, and set against
// their baselines. `measured` is in the order of plan.cells.
std::vector<results::Cell> summarise_group(const Plan& plan, const std::vector<std::size_t>& group,
                                           const std::vector<Measurements>& measured);

}  // namespace tare::measure
