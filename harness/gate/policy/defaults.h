// What holds for a metric when no policy says otherwise.
#pragma once

#include <string_view>

#include "reports/model/results.h"
#include "runtime/base/strings.h"
#include "tare/metric_table.h"

namespace tare::gate {

// The metric table's default, adjusted for the cell and for how the figure was obtained. The
// treatment is never kIfSimulated.
GateDefault default_for(const results::Cell& cell, const Metric& metric);

// The keys of the metrics that the gate judges or shows by default.
Strings default_metrics();

// Whether the metric has no value without a pause, and the cell never paused.
bool is_absent_without_pauses(const results::Cell& cell, std::string_view metric);

}  // namespace tare::gate
