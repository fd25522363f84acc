// Which of OLD's benchmarks is which of NEW's.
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
  std::vector<std::size_t> added;  // Those of NEW alone. Budgets still hold for them.
  // Finished rows: one for each benchmark that a side lacks, or an invalid one if the filter
  // leaves nothing. One that NEW lacks is invalid, unless the policy declares it removed.
  Rows rows;
};

// Leaves out what the policy ignores, and what `filter` matches under neither its old name nor its
// new. That is a POSIX extended regular expression, found anywhere in a name, or after a leading
// "-" not found, as in Google Benchmark. Throws UsageError if it is malformed.
Matching match_names(const Policy& policy, const Strings& old_names, const Strings& new_names,
                     const std::optional<std::string>& filter);

}  // namespace tare::gate
