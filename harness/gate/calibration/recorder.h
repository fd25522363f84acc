// Runs pairs as a gate does, but without ever deciding.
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

  // Each stream is recorded in one piece, so that a replayed gate meets the machine's moods as a
  // real one would. Identical programs get twice the time of a slowdown. Throws UsageError, as soon
  // as it can if the pairs can't join `earlier`'s; Interrupted; and std::runtime_error if the
  // program fails.
  Recording record(const Recording& earlier) const;
};

}  // namespace tare::gate
