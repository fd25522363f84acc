#include "harness/gate/compare/compare.h"

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/gate/compare/saved.h"
#include "harness/measure/output_folder.h"
#include "reports/import/formats.h"
#include "runtime/base/errors.h"

namespace tare::cli {
namespace {

Exit compare_files(const Arguments& arguments) {
  const auto old_path = arguments.find("OLD");
  const auto new_path = arguments.find("NEW");
  gate::CompareOptions options{
      .policy = gate::load_policy(arguments.find("--policy"), arguments.find("--tolerance")),
      .filter = arguments.find("--filter"),
      .same_machine = arguments.has("--same-machine")};
  if (const auto drift = arguments.find("--drift")) {
    options.policy.drift = gate::parse_tolerance(*drift, "--drift");
  }
  if (!old_path || (!new_path && options.policy.budgets.empty())) {
    throw UsageError("compare needs two saved results, or one and a policy with budgets",
                     "tare compare OLD NEW");
  }
  results::Results first = gate::read_saved(*old_path);
  gate::GateResult result =
      new_path ? gate::compare_saved(std::move(first), gate::read_saved(*new_path), options)
               : gate::check_saved(std::move(first), options);
  if (new_path) result.old_label = *old_path;
  result.new_label = new_path.value_or(*old_path);
  const auto out = arguments.find("--out");
  const std::optional<measure::OutputFolder> lock(out);
  return present(std::move(result), out, arguments.json);
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Judge two saved results",
      .options = {{"OLD", "PATH",
                   "The baseline: " + import::format_names(import::Accepted::kDocumentsAndLogs) +
                       ", or their folder"},
                  {"NEW", "PATH", "The results to judge"},
                  {"--tolerance", "PERCENT",
                   "How much worse a figure may get (default: 5 for times)"},
                  {"--policy", "FILE", "Tolerances, budgets and renames, as TOML"},
                  {"--filter", "REGEX", "Only the benchmarks whose names match"},
                  {"--drift", "PERCENT",
                   "How far the machine's speed may differ between the runs (default: 40)"},
                  {"--same-machine", "", "Gate timings even if the files name different machines"},
                  {"--out", "DIR",
                   "Also write JSON, JUnit XML, Markdown and the history services' formats"}},
      .examples =
          "  tare compare before/ after/\n"
          "  tare compare before/gc.log after/gc.log\n"
          "  tare compare old.json new.json --filter Sort --policy gate.toml --out verdict\n"
          "  tare compare tare-results --policy budgets.toml    # one run, against budgets alone",
      .run = compare_files};
}

}  // namespace tare::cli
