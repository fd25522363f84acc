// A runtime's log of its collector, as a cell. docs/import.md says what is taken from it.
#pragma once

#include "reports/import/line_reader.h"
#include "reports/model/results.h"
#include "runtime/base/function_ref.h"
#include "runtime/base/strings.h"

namespace tare::import {

struct ImportedLog {
  results::Cell cell;  // Without its name.
  Strings notices;     // What is missing from the figures, or mixed into them.
};

// Calls `now_and_then` every few thousand lines. Throws UsageError if this is no runtime's log.
ImportedLog read_gc_log(LineReader& lines, bool go_stops_the_world,
                        FunctionRef<void()> now_and_then);

}  // namespace tare::import
