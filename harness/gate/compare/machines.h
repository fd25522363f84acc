#pragma once

#include <string>
#include <vector>

#include "reports/model/results.h"

namespace tare::gate {

using MachineFacts = std::vector<results::Named<results::Value>>;

// Lists the facts that show two machines to differ, as in "cpu_count 2 and 16", or returns "". A
// fact that only one of them gives is ignored.
std::string machine_difference(const MachineFacts& one, const MachineFacts& other);

}  // namespace tare::gate
