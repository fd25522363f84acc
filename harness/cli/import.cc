#include "reports/import/import.h"

#include <sys/stat.h>

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/measure/output_folder.h"
#include "harness/measure/planning/job.h"
#include "reports/import/formats.h"
#include "reports/model/answers/advice.h"
#include "reports/terminal/progress.h"
#include "runtime/base/units.h"

namespace tare::cli {
namespace {

import::Imported import_with_progress(const Strings& paths, bool go_stops_the_world) {
  std::uint64_t total_bytes = 0;
  for (const std::string& path : paths) {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0) total_bytes += static_cast<std::uint64_t>(status.st_size);
  }
  reports::Progress progress;
  const auto show = [&](std::uint64_t bytes, const std::string& name) {
    progress.update_by_pace(bytes / kMiB, total_bytes / kMiB + 1, "MiB; reading " + name);
  };
  return import::import_files(paths, {{go_stops_the_world}, show});
}

Exit import_to_folder(const Arguments& arguments) {
  Strings paths = arguments.find_all("FILE");
  if (paths.empty()) {
    throw UsageError("import needs a file",
                     "name one, or - for standard input. To write one:" +
                         import::format_commands(import::Accepted::kDocumentsAndLogs));
  }
  for (std::string& path : paths) {
    if (is_folder(path)) path = path_from(path, "results.json");
  }
  const Strings goals = arguments.request().goals;
  import::Imported imported = import_with_progress(paths, arguments.has("--go-stop-the-world"));
  imported.results.command = arguments.command_line;
  imported.results.goals = goals;
  reports::save_recommendations(imported.results);
  print_notices(imported.notices);

  measure::OutputFolder folder(arguments.find("--out").value_or(measure::kDefaultOut));
  folder.set_earlier_results_aside();
  results::write(imported.results, folder.results_path());
  present(imported.results, folder.path(), arguments.json ? Detail::kJson : Detail::kEveryFigure);
  return Exit::kFine;
}

}  // namespace

Command import_command() {
  return {.name = "import",
          .summary = "Read GC logs and other tools' benchmarks as results",
          .options = {{"FILE", "FILE...",
                       "Each is " + import::format_names(import::Accepted::kDocumentsAndLogs) +
                           ", plain or gzipped; - for standard input",
                       true},
                      {"--go-stop-the-world", "",
                       "Go ran with GODEBUG=gcstoptheworld=1, so each cycle is one pause"},
                      shared("goal"),
                      {"--out", "DIR", "Where results and the report go (default: tare-results)"}},
          .examples =
              "  tare import gc.log server.stderr.gz\n"
              "  tare import tare-results gc.log --out both\n"
              "  zcat -f gc.log.* gc.log | tare import -",
          .run = import_to_folder};
}

}  // namespace tare::cli
