// Runs and records pairs of processes as a gate would, but reaches no verdict.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/gate/calibration/recording.h"

namespace tare::gate {

struct Recorder {
  std::optional<std::string> program;               // The user's own, in place of tare's benchmark.
  std::optional<std::string> filter;                // Must leave one benchmark.
  std::vector<double> slowdowns_percent{0, 5, 10};  // The user's program takes only 0.
  bool load = false;
  double seconds = 120;
  std::vector<unsigned> cpus;
  std::uint64_t seed = 1;

  // Records each stream without a break, so that a replayed gate sees the machine's speed drift as
  // a real gate would. Identical programs get twice as much time as each slowdown. Throws
  // UsageError (as early as possible if the pairs can't be appended to `earlier`), Interrupted, and
  // std::runtime_error if the program fails.
  Recording record(const Recording& earlier) const;
};

}  // namespace tare::gate
