// Runs a benchmark in long processes, to find what short ones miss: a cost that comes only now and
// then, and memory that grows with the work.
#pragma once

#include <functional>

#include "harness/gate/sampling/comparison.h"
#include "harness/measure/rounds/context.h"

namespace tare::gate {

// A long process works for at least this long, so it meets any cost that recurs as often.
inline constexpr double kLongProcessS = 1;
// Added to a long process's timeout, since the timeout may have been chosen for short ones.
inline constexpr double kLongProcessesGraceS = 20;

struct LongProcesses {
  // Runs one process of a side for this share, 1 or less, of the full length. Throws OutOfTime.
  std::function<results::Cell(Side, double share)> run;
  // Optional. Adds the metrics that need both runs of a pair.
  std::function<void(Pair&)> complete;
  Strings metrics;  // The metrics to judge.
};

// Gives the comparison's last benchmark a trial of long processes, which refers to `context`.
void add_long_processes(Comparison& comparison, RunContext& context, LongProcesses processes);

}  // namespace tare::gate
