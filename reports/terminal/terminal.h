#pragma once

#include <string>

#include "reports/model/results.h"

namespace tare::reports {

// The results for a terminal: tables for each workload, its checks, the cells that didn't succeed,
// and footnotes. Plain UTF-8 with no control character but newlines, ending in one.
std::string terminal_table(const results::Results& results);

}  // namespace tare::reports
