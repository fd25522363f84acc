#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tare/metrics.h"
#include "tare/status.h"

namespace tare::subject {

// How one repetition went.
struct CellResult {
  results::Status status = results::Status::kOk;
  std::string reason;  // If it isn't ok, in which case the rest is empty.
  std::vector<std::pair<std::string, std::uint64_t>> checks;
  std::vector<Metric> metrics;
  std::vector<Series> series;
};

}  // namespace tare::subject
