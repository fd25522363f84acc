// The dumps of `tare run --keep-traces`, in the output folder's traces/.
#pragma once

#include <string>

#include "harness/measure/planning/plan.h"

namespace tare::measure {

// Gives each cell that keeps its trace a path, relative to the output folder, that no other has.
void name_traces(Plan& plan);

// Whether `path` is of the form that name_traces gives, and so stays within the folder.
bool is_kept_trace(const std::string& path);

// Renames the dumps that the results in `folder` name, and makes those results say so. A new run
// can then use the plain names. Throws UsageError.
void set_traces_aside(const std::string& folder);

}  // namespace tare::measure
