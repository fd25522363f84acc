#pragma once

#include <string>
#include <vector>

#include "reports/model/results.h"

namespace tare::gate {

using MachineFacts = std::vector<results::Named<results::Value>>;

// What shows the two to be different machines: "cpu_count 2 and 16". Empty if nothing does; a fact
// that only one of them gives shows nothing.
std::string machine_difference(const MachineFacts& one, const MachineFacts& other);

}  // namespace tare::gate
