// The dumps of `tare run --keep-traces`, in the output folder's traces/. Both throw UsageError.
#pragma once

#include <string>

#include "harness/runner/plan.h"

namespace tare::runner {

// Gives each cell that keeps its trace a path, relative to the output folder, that no other has.
void name_traces(Plan& plan);

// Renames the dumps that the results in `folder` name, and makes those results say so. A new run
// can then use the plain names.
void set_traces_aside(const std::string& folder);

}  // namespace tare::runner
