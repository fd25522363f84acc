// Reads the latencies that a load, or the command itself, reports. Both throw Failure.
#pragma once

#include <string>
#include <string_view>

#include "reports/model/results.h"

namespace tare::command {

// If `output` is that of wrk or wrk2, adds its latencies, `operations` and `request_errors`.
void add_wrk_figures(std::string_view output, results::Cell& cell);

// Adds the latencies of a file with one on each line, their series, and their number as
// `operations`. A line is a time with its unit, or whole nanoseconds.
void add_latency_file(const std::string& path, results::Cell& cell);

}  // namespace tare::command
