// Statistics of which events could be read back. `survives` is indexed by order of emission.
#pragma once

#include <cstdint>
#include <vector>

#include "tare/metrics.h"

namespace tare::retention {

// The length of the unbroken run of surviving events that ends with the newest.
std::uint64_t gap_free_events(const std::vector<bool>& survives);

// The share of events that survive, by age, in bins that widen with age. A row's age is that of the
// oldest event in its bin.
Series survival_by_age(const std::vector<bool>& survives);

}  // namespace tare::retention
