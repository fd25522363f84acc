// The gate's study (harness/measure/rounds/rounds.h): it asks for pairs while rows are undecided.
//
// A round gives one pair to each trial that such a row needs, in random order. So the Nth pairs of
// any two short trials are from one round. Simulations and long processes are far slower than short
// timings, and each have rounds of their own. Two rounds of simulations come first, which settle
// all that is exact. After that, the kinds share the time, and long processes get most of it.
//
// A benchmark's long processes wait until its short ones have passed it, since they have nothing to
// add to a failure.
#pragma once

#include <cstdint>
#include <functional>

#include "harness/gate/policy/policy.h"
#include "harness/gate/sampling/comparison.h"
#include "reports/terminal/progress.h"

namespace tare::gate {

struct Sampling {
  std::uint64_t seed = 1;
  unsigned shards = 1;
  bool fail_fast = false;  // Stop at the first regression or invalid row.
  double max_time_s = 0;   // For forecasts. The trials enforce it, by throwing OutOfTime.
  std::function<double()> elapsed_s;
  std::function<void(reports::Progress::State)> show_progress;  // Optional.
};

// The comparison's settled rows, then those that it sampled. Throws UsageError and Interrupted.
Rows sample(const Comparison& comparison, const Policy& policy, const Sampling& sampling);

}  // namespace tare::gate
