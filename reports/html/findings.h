// What the results say, in sentences computed from them.
#pragma once

#include <string>
#include <vector>

#include "reports/labels/cells.h"

namespace tare::reports {

std::vector<std::string> overhead_findings(const Cells& cells);
std::vector<std::string> pause_findings(const Cells& cells);
std::vector<std::string> stall_findings(const Cells& cells);  // And request latency.
std::vector<std::string> retention_findings(const Cells& cells);
std::vector<std::string> cache_findings(const Cells& cells);

}  // namespace tare::reports
