// What a run asks of the cells that do the same work, and whether their rounds so far answer it.
//
//   precision   each cell's ratio to its baseline, or else to the first cell, is known well enough;
//               for a cell with no other, its own figure is
//   order       of two cells, one is better, or they are level to within the precision
//   tail        a percentile has the observations that it needs
#pragma once

#include <cstddef>
#include <vector>

#include "harness/measure/planning/plan.h"
#include "harness/measure/rounds/rounds.h"
#include "harness/measure/summary/summary.h"

namespace tare::measure {

struct Question {
  results::OpenQuestion::Kind kind;
  Block cells;  // One or two indices into Plan::cells. A round helps if it has them all.
  std::string metric;
  std::size_t rounds = 0;    // That had them all.
  double rounds_needed = 0;  // On top of those, if later rounds resemble them.
};

// Only cells with a precision, and that have run, ask any. `measured` is in the order of
// plan.cells.
std::vector<Question> open_questions(const Plan& plan, const std::vector<std::size_t>& group,
                                     const std::vector<Measurements>& measured);

}  // namespace tare::measure
