// Google Benchmark has twice changed what it reports for a benchmark that runs under Threads(N).
// Compared with the versions before 1.9.0, it multiplies the same measurement by:
//
//                                                               1.9.0 to 1.9.4   from 1.9.5
//   real_time; and cpu_time under MeasureProcessCPUTime                N             N
//   a rate over real, manual or the process's time                    1/N            1
//   a rate over the threads' CPU time, which is the default            1             N
#pragma once

#include <string>

#include "reports/model/results.h"
#include "runtime/base/strings.h"

namespace tare::gbench {

inline constexpr const char* kLibraryVersion = "library_version";

// How many threads the benchmark ran on.
double threads_of(const results::Cell& cell);
// Whether the cell is a Google Benchmark that ran on more than one thread.
bool is_threaded(const results::Cell& cell);

// The version that measured `cell`, such as "v1.9.4". Empty before 1.8.4, whose files don't say.
std::string library_version(const results::Results& results, const results::Cell& cell);

// Turns the figures that version `from` gave into those that version `to` would have given. Returns
// the metrics for which that can't be done: a counter that may be a rate, or every figure if one of
// the versions is not known.
Strings restate_threaded(results::Cell& cell, const std::string& from, const std::string& to);

}  // namespace tare::gbench
