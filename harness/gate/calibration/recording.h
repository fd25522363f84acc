// Pairs of processes in the order that they ran, and the file that holds them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/gate/sampling/comparison.h"
#include "tare/metric_table.h"

namespace tare::gate {

// The metrics that a gate of Google Benchmark programs judges by default.
inline constexpr std::array kRecordedMetrics{metrics::kWallNs, metrics::kCpuNs,
                                             metrics::kPeakRssBytes};

struct RecordedPair {
  double seconds = 0;  // The wall time of both processes together.
  BothSides<std::array<std::optional<double>, kRecordedMetrics.size()>> figures;

  bool operator==(const RecordedPair&) const = default;
};

struct Stream {
  double slowdown_percent = 0;  // The extra work that NEW did.
  std::vector<RecordedPair> pairs;

  bool operator==(const Stream&) const = default;
};

struct Recording {
  std::string benchmark;
  std::string machine;
  bool is_loaded = false;
  double start_up_s = 0;  // What a gate spends before its first pair.
  std::vector<Stream> streams;
  double long_pair_s = 0;  // What a gate spends on one pair of long processes, before it passes.

  // The stream with that slowdown, or null.
  const Stream* stream(double slowdown_percent) const;
  bool operator==(const Recording&) const = default;
};

// Adds the pairs of `more`, which `origin` names. Throws UsageError unless both are of one
// benchmark, machine and load.
void append(Recording& recording, const Recording& more, const std::string& origin);

std::string recording_json(const Recording& recording);
// Both throw UsageError. The path may be the file's folder.
Recording parse_recording(std::string_view text, const std::string& origin);
Recording read_recording(const std::string& path);

inline constexpr const char* kRecordingName = "pairs.json";

}  // namespace tare::gate
