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

  // The round of each repetition, from 1.
  std::vector<unsigned> round_numbers() const;
};

struct CellStatus {
  results::Status status = results::Status::kOk;
  std::string reason;
};

// The first thing that went wrong with the cell, without comparing it with other cells.
CellStatus status_of(const PlannedCell& planned, const Measurements& measured);

// Whether the cell has its least number of rounds, or it has failed or been skipped.
bool rounds_done(const PlannedCell& planned, const Measurements& measured);

// With --simulate=auto, a cell needs it if a counter that Callgrind can simulate was null in every
// round, or if no round has run yet.
bool needs_simulation(const PlannedCell& planned, const Measurements& measured);

// The cells that still need a round or their simulation. `measured` is in the order of plan.cells.
results::Missing unfinished_cells(const Plan& plan, const std::vector<Measurements>& measured);

// Figures with their intervals, the simulated counters, and every round's series. If a repetition
// went wrong or their checks differ, it has the status and reason instead.
results::Cell summarise_cell(const PlannedCell& planned, const Measurements& measured);

// Summarises the group's finished cells, compares their checks with one another, and adds each
// cell's cost over its baseline. `measured` is in the order of plan.cells.
std::vector<results::Cell> summarise_group(const Plan& plan, const std::vector<std::size_t>& group,
                                           const std::vector<Measurements>& measured);

}  // namespace tare::measure
