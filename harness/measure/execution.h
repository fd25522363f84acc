// A run's study (rounds/rounds.h): it plays the agenda's rounds, journals each repetition, and
// saves the cells as they finish.
#pragma once

#include <vector>

#include "harness/measure/output_folder.h"
#include "harness/measure/planning/plan.h"
#include "harness/measure/summary/summary.h"

namespace tare::measure {

// Runs whatever `measured` lacks, and returns `header` with the cells, as saved in `folder`. It may
// give shortened cells of `plan` their full length back. Throws Interrupted or UsageError.
results::Results execute(const Job& job, Plan& plan, results::Results header,
                         std::vector<Measurements>& measured, OutputFolder& folder);

}  // namespace tare::measure
