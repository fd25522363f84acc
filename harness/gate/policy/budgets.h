// A policy's budgets and ratios to a peer, applied to the cells of NEW.
#pragma once

#include <cstdint>
#include <vector>

#include "harness/gate/policy/policy.h"

namespace tare::gate {

// Whether the cells are all that was asked for, or what a shard or a filter left of them.
enum class Extent : std::uint8_t { kWhole, kPart };

// A row of Kind::kBudget or kPeerRatio, on Scale::kValue, for each budget and each successful cell
// that it applies to. With Extent::kPart, a budget whose metric no cell has gets one shown row that
// says so.
//
// Throws UsageError for a budget in the wrong unit, and with kWhole for one that matches nothing.
Rows start_budget_rows(const Policy& policy, const std::vector<results::Cell>& cells,
                       Extent extent);

// Whether the caller is to set the row's `estimate` (of the metric, or of it over `peer`'s),
// `samples` and `verdict`. Otherwise the figure or the peer is missing, and the row is finished.
bool awaits_estimate(const Row& row);

// Throws UsageError if a budget's or a rule's pattern matches none of `names`, which are all of
// NEW's, before any shard or filter. It needs no measurement, so a gate can refuse at once.
void check_benchmark_patterns(const Policy& policy, const Strings& names);

}  // namespace tare::gate
