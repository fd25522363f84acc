// Numbers with units, as a policy gives them.
#pragma once

#include <string>
#include <string_view>

#include "harness/gate/policy/policy.h"

namespace tare::gate {

// "1 ms", "64MiB", "2.5M", "80%", "1.5x" or "12". Throws UsageError.
Amount parse_amount(std::string_view text, std::string_view origin);

// Throws UsageError unless the amount's unit is the metric's. A time must name its unit.
void check_unit(const Amount& amount, const Metric& metric, std::string_view origin);

}  // namespace tare::gate
