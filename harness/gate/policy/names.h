// Matches OLD's benchmarks with NEW's by name.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "harness/gate/policy/policy.h"

namespace tare::gate {

struct Matching {
  struct Pair {
    std::size_t old_index;
    std::size_t new_index;
  };
  std::vector<Pair> pairs;         // In NEW's order.
  std::vector<std::size_t> added;  // Only in NEW. Budgets still apply to them.
  // Finished rows: one for each benchmark that a side lacks, or an invalid one if the filter
  // leaves nothing. One that NEW lacks is invalid, unless the policy declares it removed.
  Rows rows;
};

// Leaves out benchmarks that the policy ignores, and those for which `filter` matches neither the
// old nor the new name. As in Google Benchmark, the filter is a POSIX extended regular expression
// that may match anywhere in a name, and a leading "-" negates it. Throws UsageError if it is
// malformed.
Matching match_names(const Policy& policy, const Strings& old_names, const Strings& new_names,
                     const std::optional<std::string>& filter);

}  // namespace tare::gate
