#pragma once

#include <vector>

#include "harness/gate/verdict/row.h"
#include "reports/model/results.h"

namespace tare::gate {

// A row for each plug-in of NEW's `cells` for which either file has conformance checks. The row is
// invalid if the plug-in broke a promise on either side, since its figures then mean nothing. It is
// a regression if NEW dropped a promise that OLD kept, and inconclusive if NEW did not run a check
// that OLD passed.
Rows stored_conformance_rows(const results::Results& old_results,
                             const results::Results& new_results,
                             const std::vector<results::Cell>& cells);

}  // namespace tare::gate
