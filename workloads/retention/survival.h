// Figures from which events, numbered in the order of emission, could be read back.
#pragma once

#include <cstdint>
#include <vector>

#include "tare/metrics.h"

namespace tare::retention {

// How many of the newest events all survive.
std::uint64_t gap_free_events(const std::vector<bool>& survives);

// The share surviving against age, in bins that widen with age. A row's age is its bin's oldest.
Series survival_by_age(const std::vector<bool>& survives);

}  // namespace tare::retention
