#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tare/metrics.h"

namespace tare::subject {

// How one repetition went.
struct CellResult {
  enum class Status : std::uint8_t { kOk, kFailed, kOutOfMemory };

  Status status = Status::kOk;
  std::string reason;  // If it isn't ok, in which case the rest is empty.
  std::vector<std::pair<std::string, std::uint64_t>> checks;
  std::vector<Metric> metrics;
  std::vector<Series> series;
};

}  // namespace tare::subject
