// Reads one thread's file of a kw tracing folder.
#pragma once

#include <cstddef>
#include <string>

#include "reports/traces/decode/calls.h"
#include "runtime/base/function_ref.h"

namespace tare::profile {

inline constexpr std::size_t kLongestRowBytes = std::size_t{64} << 10;

// Streams the file. Throws UsageError, naming the file and the line.
void read_kw_rows(const std::string& path, FunctionRef<void(const decode::CallRow&)> visit);

}  // namespace tare::profile
