#pragma once

#include <string>
#include <vector>

#include "tracers/compact/reader/trace_file.h"

namespace tare::compact {

// If the file is a compressed dump, replaces it with a temporary file that holds the plain one,
// with zeros for what is damaged. Returns a sentence about the first damage, if there is any.
std::vector<std::string> decompress(TraceFile& file);

}  // namespace tare::compact
