// Which metrics are gated, which way is better, and how far each may move.
#pragma once

#include <optional>
#include <string_view>

#include "harness/gate/policy/policy.h"

namespace tare::gate {

// Adds net_ns_per_event, sample by sample, if the cell has both of its parts.
void add_net_event_cost(results::Cell& cell);

// Whether the figure depends only on the code, as bytes per event, lost events, retention and
// simulated counts do. It is then exact if runs agree on it, and can be gated across machines.
bool may_be_exact(const Metric& metric);

// The row for a metric, with all that is known before its bounds: name, metric, unit, source, the
// two values, limit, scale, notes, and a kind of kTiming or kShown. The caller sets `estimate` on
// the row's scale, `samples` and `verdict`, and turns kTiming to kExact where runs agree.
//
// It reads the cells' values only (medians so far will do), those of the noise floor included.
// Empty if the metric is neither gated nor shown, or if neither cell has a value. A gated metric
// that only the old cell has gives a finished, invalid row of Kind::kPresence; one that only the
// new cell has is kShown. Throws UsageError if the policy's floor is in the wrong unit, or if it
// gates a metric that has no direction.
std::optional<Row> start_row(const Policy& policy, const results::Cell& old_cell,
                             const results::Cell& new_cell, std::string_view metric);

// start_row() for each metric of either cell.
Rows start_rows(const Policy& policy, const results::Cell& old_cell, const results::Cell& new_cell);

}  // namespace tare::gate
