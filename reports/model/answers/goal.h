// A goal such as "latency_p99_ns<5ms", and whether a cell meets it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "reports/model/results.h"

namespace tare::reports {

struct Goal {
  std::string metric;
  bool is_upper_limit = true;
  bool allows_equal = false;
  double limit = 0;  // In the metric's unit.
};

// Takes <, <=, > or >=. Throws UsageError, naming `origin`.
Goal parse_goal(std::string_view text, std::string_view origin);

// From best to worst.
enum class Attainment : std::uint8_t {
  kMet,       // Over the whole interval, if there is one.
  kProbable,  // The value meets it, but one end of its interval doesn't.
  kUnknown,   // The cell has no such figure.
  kMissed,
};

struct GoalCheck {
  Attainment attainment = Attainment::kMet;
  std::string evidence;  // "latency p99 is 3.10 ms (2.90–3.40 ms)".
};

// A goal on pauses also counts every other time that the runtime held a thread. A percentile that
// had too few observations is judged by the maximum. A cell that failed, or that failed requests,
// meets no goal.
GoalCheck check_goal(const Goal& goal, const results::Cell& cell);

}  // namespace tare::reports
