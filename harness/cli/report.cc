#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/measure/output_folder.h"
#include "reports/formats/json.h"
#include "reports/history/descriptions.h"
#include "reports/history/page.h"
#include "reports/import/formats.h"
#include "reports/model/missing.h"
#include "reports/terminal/progress.h"
#include "runtime/base/units.h"

namespace tare::cli {
namespace {

void report_on_one(const Arguments& arguments, const std::string& path) {
  for (const char* flag : {"--metric", "--tolerance", "--in-order"}) {
    if (!arguments.has(flag)) continue;
    throw UsageError(std::string(flag) + " is for a history, and there is only one result",
                     "name several, or leave it out");
  }
  results::Results results = import::read_document(import::read_text(path), path);
  measure::add_missing_from_journal(path, results);
  if (arguments.has("--goal")) results.goals = arguments.request().goals;
  const measure::OutputFolder folder(arguments.find("--out").value_or(folder_of(path)));
  if (!results::missing_from(results).empty()) {
    reports::print_notice("this run was stopped early, or only part of it was merged");
  }
  const reports::Report report = draw_report(results, folder.path());
  if (arguments.json) {
    const Json json{
        {"report", report.page}, {"plots", report.plots}, {"warnings", report.warnings}};
    print(json.dump({.indent = 2}) + "\n");
  } else {
    print_results(results, report, detail_of(arguments));
  }
}

history::Options report_options(const Arguments& arguments) {
  history::Options options{.metrics = arguments.find_items("--metric")};
  if (const auto given = arguments.find("--tolerance")) {
    const auto percent =
        parse_number(given->substr(0, given->size() - (given->ends_with('%') ? 1 : 0)));
    if (!percent)
      throw UsageError("--tolerance: '" + *given + "' is no percentage", "give one like 2 or 0.5");
    options.tolerance = *percent / 100;
  }
  return options;
}

history::Runs report_runs(history::Inputs& inputs) {
  reports::Progress progress;
  return history::read_runs(inputs, [&](std::size_t done) {
    progress.update_by_pace(done, inputs.files.size(), inputs.files[done]);
  });
}

void report_on_many(const Arguments& arguments, history::Inputs& inputs) {
  if (arguments.has("--goal")) {
    throw UsageError("--goal is for one result, and these are several", "tare import joins them");
  }
  const history::Options options = report_options(arguments);
  const history::Runs runs = report_runs(inputs);
  const history::History traced = history::analyse_history(runs, options);
  const measure::OutputFolder folder(arguments.find("--out").value_or("tare-history"));
  reports::Report report = history::write_history(traced, folder.path());
  report.warnings.insert(report.warnings.begin(), inputs.notices.begin(), inputs.notices.end());
  print_notices(report.warnings);
  print(arguments.json
            ? history_json(traced, report)
            : history::terminal_text(traced) + "\nReport: " + without_controls(report.page) + "\n");
}

Exit redraw(const Arguments& arguments) {
  const Strings paths = arguments.find_all("RESULTS");
  history::Inputs inputs =
      history::find_inputs(paths.empty() ? Strings{measure::kDefaultOut} : paths);
  inputs.in_order = arguments.has("--in-order");
  if (inputs.files.size() > 1) {
    report_on_many(arguments, inputs);
  } else {
    print_notices(inputs.notices);
    report_on_one(arguments, inputs.files.front());
  }
  return Exit::kFine;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .summary = "Draw saved results again, or the history of many",
      .options =
          {{"RESULTS", "PATH...",
            import::format_names(import::Accepted::kDocuments) +
                ", or their folders (default: tare-results)",
            true},
           {"--metric", "LIST",
            "For a history: only these metrics, which also makes the test of each more sensitive "
            "(default: all)",
            true},
           {"--tolerance", "PERCENT", "For a history: the least change to mark (default: 2)"},
           {"--in-order", "", "For a history: keep the order given, not that in which they ran"},
           shared("goal", "Advise on this goal, in place of the run's own; repeatable"),
           verbose_option(),
           {"--out", "DIR", "Where the report goes (default: beside one result, or tare-history)"}},
      .examples =
          "  tare report\n"
          "  tare report tare-results/results.previous.json --out before\n"
          "  tare report nightly/ --metric wall_ns,pause_p99_ns",
      .run = redraw};
}

}  // namespace tare::cli
