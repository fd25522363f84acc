// Bounds on a change between two runs that were not paired.
//
// The repetitions of one run share whatever state the machine was in, so their spread says little
// of how far a second run may land from the first. Three things therefore widen the bounds.
//   intervals  The confidence interval of each median, taken at its ends.
//   swing      How far the machine was seen to move within a run: a metric's largest sample over
//              its smallest, in the median benchmark. It can move as far between runs.
//   drift      A machine may be steady in each run but at two speeds, which no file shows. This
//              widens only the bound that shows a regression. Drift alone can fake a
//              regression, but to hide one it must also coincide with it and match it.
#pragma once

#include <optional>
#include <vector>

#include "harness/gate/verdict/row.h"
#include "reports/model/results.h"

namespace tare::gate {

// docs/method.md gives the measurements that this default is based on.
inline constexpr double kDefaultDrift = 0.4;
inline constexpr double kAssumedSwing =
    2;  // Used when there are too few repetitions to measure it.

inline constexpr std::size_t kFewestRepetitions = 3;
inline constexpr const char* kTooFewRepetitions =
    "fewer than three repetitions can't show how much the figure varies: save ten or so";

// The largest sample over the smallest, of the middle 90%. Empty for fewer than three samples, or
// if the smallest isn't positive.
std::optional<double> swing_of(std::vector<double> samples);

// The median with its interval, which for one sample is a point. `samples` must not be empty.
Bounds median_bounds(const std::vector<double>& samples);

// Like median_bounds(), but the worse bound is the worst sample, so that a single repetition over a
// limit prevents a pass.
Bounds bounds_to_worst(const std::vector<double>& samples, Better better);

// Bounds on the change, on the row's scale. `swing` and `drift` are factors, where 1 means none.
Bounds unpaired_bounds(const Row& row, const Bounds& before, const Bounds& after, double swing,
                       double drift);

}  // namespace tare::gate
