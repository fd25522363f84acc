#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/runner/job.h"
#include "harness/runner/output_folder.h"
#include "harness/runner/progress.h"

namespace tare::cli {
namespace {

Exit redraw(const Arguments& arguments) {
  std::string path = arguments.find("RESULTS").value_or(runner::kDefaultOut);
  if (runner::is_folder(path)) path = runner::path_from(path, "results.json");
  if (!runner::path_exists(path)) {
    throw UsageError(path + ": there is no such file or folder",
                     "name a results.json or its folder, or make one with `tare run`");
  }
  const results::Results results = results::read(path);
  const runner::OutputFolder folder(arguments.find("--out").value_or(runner::folder_of(path)));
  if (folder.has_unfinished_run() &&
      runner::absolute_path(path) == runner::absolute_path(folder.results_path())) {
    runner::print_notice("this run was stopped early; its command with --resume would finish it");
  }
  const reports::Report report = draw_report(results, folder.path());
  if (arguments.json) {
    print(report_json(report));
  } else {
    print_table(results, report);
  }
  return Exit::kFine;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .summary = "Draw saved results again",
      .options = {{"RESULTS", "PATH", "A results.json or its folder (default: tare-results)"},
                  {"--out", "DIR", "Where the report goes (default: beside the results)"}},
      .examples = "  tare report\n  tare report tare-results/results.previous.json --out before",
      .run = redraw};
}

}  // namespace tare::cli
