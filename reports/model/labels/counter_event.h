// What a hardware counter really counted. The kernel gives cache_misses and l1d_misses another
// event on each kind of CPU, and such a metric's note begins with a title for it: "event: L2
// misses; ...".
#pragma once

#include <string>
#include <string_view>

#include "reports/model/labels/cells.h"

namespace tare::reports {

// That title; empty if it has none. Metrics whose meanings differ must never be compared.
std::string counter_event(const Metric& metric);
std::string counter_event_or(const Metric& metric, std::string_view otherwise);

// The same, of the first of the cells' metrics of that name that has one.
std::string counter_event_or(const Cells& cells, std::string_view metric,
                             std::string_view otherwise);

// Shards may have run on different kinds of CPU. A metric whose meaning is not that of its name's
// first use is renamed, so that no table or plot sets the two side by side.
void separate_counter_events(results::Results& results);

}  // namespace tare::reports
