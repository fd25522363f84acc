#pragma once

#include <string>

#include "reports/history/history.h"
#include "reports/page/report_writer.h"

namespace tare::history {

// As write_report() does for one result: report.html, series/history.csv with every figure, and
// plots/ with the first plots, those with a change before all others.
reports::Report write_history(const History& history, const std::string& dir);

// The document of `tare report --json`. In json.cc.
std::string history_json(const History& history, const reports::Report& report);

}  // namespace tare::history
