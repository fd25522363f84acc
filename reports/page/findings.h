// What the results say, in sentences computed from them.
#pragma once

#include <string>
#include <vector>

#include "reports/model/labels/cells.h"

namespace tare::reports {

std::vector<std::string> overhead_findings(const Cells& cells);
std::vector<std::string> loss_findings(const Cells& cells);
std::vector<std::string> retention_findings(const Cells& cells);
std::vector<std::string> cache_findings(const Cells& cells);

std::vector<std::string> pause_findings(const Cells& cells);
std::vector<std::string> growth_findings(const Cells& cells);  // Of pauses with the heap.
std::vector<std::string> stall_findings(const Cells& cells);
std::vector<std::string> latency_findings(const Cells& cells);

std::vector<std::string> log_findings(const Cells& logs);
std::vector<std::string> benchmark_findings(const Cells& benchmarks);

}  // namespace tare::reports
