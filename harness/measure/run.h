// A run from start to end: plan, validate, measure and save.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/measure/output_folder.h"
#include "harness/measure/planning/job.h"
#include "reports/model/results.h"

namespace tare::measure {

struct FinishedRun {
  results::Results results;  // Already saved.
  OutputFolder folder;       // Still locked, so that the caller can add the report.
  // No cell failed or ran out of memory, every simulation that was demanded worked, and no subject
  // or input changed meanwhile.
  bool succeeded = true;
};

// Running out of memory counts as failing; being skipped does not.
bool has_no_failed_cell(const results::Results& results);

// `command` is recorded in the results. Throws UsageError; if the job is at fault, before the
// output folder is touched. Throws Interrupted, having saved the cells that were finished.
FinishedRun run(const Job& job, const std::string& command);

}  // namespace tare::measure
