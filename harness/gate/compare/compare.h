// Two saved results, judged by the gate's rules.
#pragma once

#include <optional>
#include <string>

#include "harness/gate/output/gate_result.h"
#include "harness/gate/policy/policy.h"

namespace tare::gate {

struct CompareOptions {
  Policy policy;
  std::optional<std::string> filter;
  bool same_machine = false;  // Assume one machine, even if the files differ.
};

// The caller sets the result's labels. Throws UsageError if the policy doesn't fit the results.
GateResult compare_saved(results::Results old_results, results::Results new_results,
                         const CompareOptions& options);

// Checks one run against the policy's budgets and its own stored conformance checks.
GateResult check_saved(results::Results results, const CompareOptions& options);

}  // namespace tare::gate
