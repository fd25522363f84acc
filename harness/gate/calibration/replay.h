// Gates on recorded pairs, through the code that decides a real one and on the recording's clock.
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
  std::vector<double> seconds;  // Until each gate had its verdict, in rising order.

  std::size_t gates() const { return seconds.size(); }
};

// Each gate begins with the pair after the last that the one before it used, so no two share any.
// One that the recording's end cuts short is not counted.
Tally replay(const Recording& recording, const Scenario& scenario);

struct Advice {
  double tolerance_percent = 0;
  double max_time_s = 0;  // For each benchmark like this one.
};

struct Calibration {
  std::vector<Tally> rates;       // Identical programs, then the slowdowns.
  std::vector<Tally> tolerances;  // Identical programs, from the finest tolerance up.
  // The finest tolerance from which up at least five gates ended, none raised an alarm and nine in
  // ten passed, with twice the time that the slowest pass took.
  std::optional<Advice> advice;
};

Calibration calibrate(const Recording& recording);

}  // namespace tare::gate
