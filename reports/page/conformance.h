// The conformance suite's results in a page.
#pragma once

#include <string>

#include "reports/model/labels/conformance_summary.h"
#include "reports/page/html_table.h"

namespace tare::reports {

// A table of checks for each kind of plug-in, and each failure's evidence and command. Empty if the
// suite was not run.
std::string conformance_html(const results::Results& results);

// A table cell with a plug-in's conformance. It links to the table of checks if any were run.
TableCell conformance_cell(const ConformanceSummary& conformance);

}  // namespace tare::reports
