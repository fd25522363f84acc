// The conformance suite's results in a page.
#pragma once

#include <string>

#include "reports/model/labels/conformance_summary.h"
#include "reports/page/grid.h"

namespace tare::reports {

// A matrix for each kind of plug-in, after each failure's evidence and command. Empty if the suite
// was not run.
std::string conformance_html(const results::Results& results);

// The standing in a table, as a link to the matrix if it was checked.
Box standing_box(const ConformanceSummary& standing);

}  // namespace tare::reports
