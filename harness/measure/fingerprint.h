// What must stay the same for a run to be resumed.
#pragma once

#include <string>

#include "harness/measure/planning/plan.h"
#include "reports/model/results.h"

namespace tare::measure {

// Lines of "TOPIC: FACT", for tare itself, the machine, each cell, each input and each subject.
// `header` gives the seed and the machine. Throws UsageError if an input can't be read.
std::string fingerprint(const Plan& plan, const results::Results& header);

// The names of the cells that a fingerprint's run planned.
Strings cells_planned_in(const std::string& fingerprint);

// Describes the first line that differs, as in "the input differs: ...". Empty if none does.
std::string fingerprint_difference(const std::string& earlier, const std::string& now);

}  // namespace tare::measure
