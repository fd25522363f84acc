#include "harness/cli/output.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "reports/terminal/progress.h"
#include "reports/terminal/terminal.h"

namespace tare::cli {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw UsageError(std::string("cannot write to standard output: ") + std::strerror(errno));
  }
}

reports::Report draw_report(const results::Results& results, const std::string& folder) {
  reports::Report report = reports::write_report(results, folder);
  for (const std::string& warning : report.warnings) reports::print_notice(warning);
  return report;
}

void print_table(const results::Results& results, const reports::Report& report) {
  print(reports::terminal_table(results) + "\nReport: " + without_controls(report.page) + "\n");
}

void present(const results::Results& results, const std::string& folder, bool as_json) {
  const reports::Report report = draw_report(results, folder);
  if (!as_json) return print_table(results, report);
  print(results::to_json(results));
  reports::print_notice("report: " + report.page);
}

}  // namespace tare::cli
