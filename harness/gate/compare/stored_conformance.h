#pragma once

#include <vector>

#include "harness/gate/verdict/row.h"
#include "reports/model/results.h"

namespace tare::gate {

// A row for each plug-in of `cells` (which are NEW's) that either file holds checks of. It is
// invalid if the plug-in broke a promise on either side, since its figures there are no measure of
// anything, and a regression if NEW gave up a promise that OLD kept. It is inconclusive if NEW was
// not put to a check that OLD passed.
Rows stored_conformance_rows(const results::Results& old_results,
                             const results::Results& new_results,
                             const std::vector<results::Cell>& cells);

}  // namespace tare::gate
