// Which event a hardware counter really counted. The kernel maps cache_misses and l1d_misses to a
// different event on each kind of CPU, so such a metric's note begins by naming it: "event: L2
// misses; ...".
#pragma once

#include <string>
#include <string_view>

#include "reports/model/labels/cells.h"

namespace tare::reports {

// The event named in the note, or empty. Metrics that counted different events must never be
// compared.
std::string counter_event(const Metric& metric);
std::string counter_event_or(const Metric& metric, std::string_view otherwise);

// The same, taken from the first cell whose `metric` names an event.
std::string counter_event_or(const Cells& cells, std::string_view metric,
                             std::string_view otherwise);

// Shards may have run on different kinds of CPU. This renames each metric that counted a different
// event than the first metric of its name did, so that no table or plot sets the two side by side.
void separate_counter_events(results::Results& results);

}  // namespace tare::reports
