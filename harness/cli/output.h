// What commands print on standard output.
#pragma once

#include <string>
#include <string_view>

#include "harness/launch/registry.h"
#include "reports/history/history.h"
#include "reports/page/report.h"

namespace tare::cli {

// Throws UsageError if the text can't all be written.
void print(std::string_view text);

// Writes the report, and prints its warnings on standard error.
reports::Report draw_report(const results::Results& results, const std::string& folder);
// The terminal table, then the report's path.
void print_table(const results::Results& results, const reports::Report& report);
// Draws the report, then prints the results as JSON or as the table.
void present(const results::Results& results, const std::string& folder, bool as_json);

std::string listing_json(const launch::Registry& registry, const launch::Inventory& inventory);
std::string report_json(const reports::Report& report);
std::string history_json(const history::History& history, const reports::Report& report);

}  // namespace tare::cli
