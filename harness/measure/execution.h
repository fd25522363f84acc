// Works through a plan's schedule, journalling each repetition and saving cells as they finish.
#pragma once

#include <vector>

#include "harness/measure/output_folder.h"
#include "harness/measure/planning/plan.h"
#include "harness/measure/summary/summary.h"

namespace tare::measure {

// Runs whatever `measured` lacks, and returns `header` with the cells, as saved in `folder`.
// Throws Interrupted or UsageError.
results::Results execute(const Plan& plan, const std::vector<unsigned>& cpus,
                         results::Results header, std::vector<Measurements>& measured,
                         OutputFolder& folder);

}  // namespace tare::measure
