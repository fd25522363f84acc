// The result of `tare gate` or `tare compare`, and the function that writes it out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/gate/verdict/rule.h"
#include "reports/model/results.h"

namespace tare::gate {

struct GateResult {
  std::string command;    // "gate" or "compare".
  std::string old_label;  // As typed. Empty if NEW was checked only against budgets.
  std::string new_label;
  Rows rows;
  Strings notices;  // Whole sentences about the whole gate.
  // Further keys of the JSON, under "details": "seconds", "seed", "shard"...
  std::vector<results::Named<results::Value>> details;
  OnInconclusive on_inconclusive = OnInconclusive::kWarn;
  // Details of a saved gate that are neither numbers nor text, each as JSON.
  std::vector<results::Named<std::string>> other_details;
};

// Whether this is the row that publish() adds to a gate with nothing to gate.
bool says_nothing_was_gated(const Row& row);

struct Published {
  std::string text;  // For standard output: the table, or the JSON.
  int exit_code = 0;
};

// Writes gate.json, junit.xml, summary.md, bencher.json, bencher-v1.json, benchmark-smaller.json
// and benchmark-bigger.json to `folder`, if there is one. Either of the last two is removed instead
// if it would hold no figure. Appends the summary to the file that GITHUB_STEP_SUMMARY names. If no
// row is gated it first adds an inconclusive one that says so. Throws UsageError if the folder
// can't be written.
Published publish(GateResult result, const std::optional<std::string>& folder, bool as_json);

}  // namespace tare::gate
