// The rows for saved figures: each metric of each pair of cells, and the policy's budgets.
#pragma once

#include <string>
#include <vector>

#include "harness/gate/policy/policy.h"

namespace tare::gate {

// One benchmark's cells in OLD and NEW. Both succeeded.
struct SavedPair {
  const results::Cell* before;
  const results::Cell* after;
  bool one_machine;
  Strings ambiguous_metrics;  // Defined differently, perhaps, by the two library versions.
};

inline constexpr const char* kOtherMachines = "the files come from different machines";

// Sets the verdict, and what an inconclusive row could detect.
void judge_saved_row(Row& row);

// For each pair, its finished rows.
std::vector<Rows> saved_figure_rows(const Policy& policy, const std::vector<SavedPair>& pairs);

// Finishes a row of start_budget_rows(). No drift is allowed for, as only one run is judged.
void finish_saved_budget(Row& row, const std::vector<results::Cell>& cells);

}  // namespace tare::gate
