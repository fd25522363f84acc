// Replays recorded pairs through the real gate's decision code, with the recorded times as its
// clock.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "harness/gate/calibration/recording.h"

namespace tare::gate {

struct Scenario {
  double slowdown_percent = 0;
  double tolerance_percent = 0;
  double max_time_s = 0;
};

struct Tally {
  Scenario scenario;
  // No such slowdown was recorded, so NEW's times in the identical pairs were multiplied.
  bool is_scaled = false;
  std::size_t passes = 0;
  std::size_t regressions = 0;
  std::size_t inconclusive = 0;
  std::vector<double> seconds;  // Each gate's time to a verdict, in rising order.

  std::size_t gates() const { return seconds.size(); }
};

// Replays gates one after another until the pairs run out. No pair is used twice, and the last,
// unfinished gate is not counted.
Tally replay(const Recording& recording, const Scenario& scenario);

struct Advice {
  double tolerance_percent = 0;
  double max_time_s = 0;  // For each benchmark like this one.
};

struct Calibration {
  std::vector<Tally> rates;       // Identical programs, then the slowdowns.
  std::vector<Tally> tolerances;  // Identical programs, from the finest tolerance up.
  // The smallest reliable tolerance, and twice the time of its slowest pass. A tolerance is
  // reliable if, at it and at every larger one, at least five gates finished, none reported a
  // regression, and nine in ten passed.
  std::optional<Advice> advice;
};

Calibration calibrate(const Recording& recording);

}  // namespace tare::gate
