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
  bool same_machine = false;  // Whatever the files say.
};

// The result lacks its labels. Throws UsageError if the policy doesn't fit the results.
GateResult compare_saved(results::Results old_results, results::Results new_results,
                         const CompareOptions& options);

// One run, held to its stored conformance and the policy's budgets alone.
GateResult check_saved(results::Results results, const CompareOptions& options);

}  // namespace tare::gate
