#include "harness/cli/output.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "reports/model/labels/cells.h"
#include "reports/terminal/progress.h"
#include "reports/terminal/summary.h"
#include "reports/terminal/terminal.h"

namespace tare::cli {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw UsageError(std::string("cannot write to standard output: ") + std::strerror(errno));
  }
}

void print_notices(const Strings& notices) {
  for (const std::string& notice : notices) reports::print_notice(notice);
}

void ignore_write_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

reports::Report draw_report(const results::Results& results, const std::string& folder) {
  reports::Report report = reports::write_report(results, folder);
  print_notices(report.warnings);
  return report;
}

Detail detail_of(const Arguments& arguments) {
  if (arguments.json) return Detail::kJson;
  return arguments.has("--verbose") ? Detail::kEveryFigure : Detail::kAnswers;
}

Option verbose_option() {
  return {"--verbose", "", "Print every figure, in place of the answers in at most 40 lines"};
}

void print_results(const results::Results& results, const reports::Report& report, Detail detail) {
  constexpr std::size_t kMostLines = 40;
  const auto is_imported = [](const results::Cell& cell) {
    return reports::is_log(cell) || reports::is_benchmark(cell);
  };
  if (detail == Detail::kAnswers && !std::ranges::all_of(results.cells, is_imported)) {
    print(reports::terminal_summary(results, kMostLines - 1));
  } else {
    print(reports::terminal_table(results) + "\n");
    for (const std::string& line : reports::advice_lines(results)) print(line + "\n");
  }
  print("Report: " + without_controls(report.page) + "\n");
}

void present(const results::Results& results, const std::string& folder, Detail detail) {
  const reports::Report report = draw_report(results, folder);
  if (detail != Detail::kJson) return print_results(results, report, detail);
  print(results::to_json(results));
  reports::print_notice("report: " + report.page);
}

Exit present(gate::GateResult result, const std::optional<std::string>& folder, bool as_json) {
  const gate::Published published = gate::publish(std::move(result), folder, as_json);
  print(published.text);
  return static_cast<Exit>(published.exit_code);
}

Exit present(const decode::DecodeResult& result) {
  print_notices(result.notices);
  return result.damaged ? Exit::kFailed : Exit::kFine;
}

}  // namespace tare::cli
