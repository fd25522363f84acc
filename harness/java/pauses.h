#pragma once

#include <string>
#include <vector>

#include "runtime/mutators/pause_record.h"

namespace tare::java {

// The collector's pauses in a log with the tags gc and safepoint, decorated with timenanos. They
// have no live size.
//
// A collector's own line leaves out the time that the threads took to stop. So, as for tare's
// collectors, a pause is the whole of the safepoint in which that line was written.
std::vector<PauseRecord> read_pauses(const std::string& log_path);

}  // namespace tare::java
