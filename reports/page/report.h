#pragma once

#include <string>

#include "reports/model/results.h"
#include "reports/page/report_writer.h"

namespace tare::reports {

// Writes report.html, plots/ and series/ into `dir`, which is made if need be, and removes what an
// earlier report left there that this one doesn't replace. It leaves results.json alone. A missing
// or failing gnuplot is a warning; a folder that can't be written is a UsageError.
Report write_report(const results::Results& results, const std::string& dir);

}  // namespace tare::reports
