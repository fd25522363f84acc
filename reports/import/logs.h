// Turns a runtime's GC log, in any format of the table, into a cell.
#pragma once

#include "reports/import/line_reader.h"
#include "reports/import/log_reader.h"
#include "reports/model/results.h"
#include "runtime/base/function_ref.h"
#include "runtime/base/strings.h"

namespace tare::import {

struct ImportedLog {
  results::Cell cell;
  Strings notices;  // What is missing from the figures, or mixed into them.
};

// Calls `on_progress` every few thousand lines. Throws UsageError if no format knows any line, or
// if two formats find pauses.
ImportedLog read_log(LineReader& lines, const LogOptions& options, FunctionRef<void()> on_progress);

}  // namespace tare::import
