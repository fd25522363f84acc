// What the results say, in sentences computed from them.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "reports/model/labels/cells.h"

namespace tare::reports {

Strings overhead_findings(const Cells& cells);
Strings loss_findings(const Cells& cells);
Strings retention_findings(const Cells& cells);
Strings cache_findings(const Cells& cells);

Strings pause_findings(const Cells& cells);
Strings growth_findings(const Cells& cells);  // Pause against heap size.
Strings stall_findings(const Cells& cells);
Strings latency_findings(const Cells& cells);

Strings log_findings(const Cells& logs);
Strings benchmark_findings(const Cells& benchmarks);

// The cells that have the metric, from its least value to its greatest.
Cells ranked(const Cells& cells, std::string_view metric);

// "A, B and C", or "from A to Z, among 12 compared".
std::string describe_range(const Cells& sorted,
                           const std::function<std::string(const Cell&)>& describe);

// The first few sentences, and one that counts the rest.
Strings capped(Strings sentences);

}  // namespace tare::reports
