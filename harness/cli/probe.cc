#include <fmt/core.h>

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/launch/registry.h"
#include "harness/measure/analyses.h"
#include "reports/terminal/probe_answers.h"
#include "reports/terminal/progress.h"

namespace tare::cli {
namespace {

Exit probe(const Arguments& arguments) {
  const measure::Analysis& analysis = measure::analysis_named(arguments.find("NAME"));
  measure::Request of_parent;
  if (const auto parent = arguments.find("--parent")) {
    if (analysis.name != "spawns") throw UsageError("--parent is for `tare probe spawns`");
    measure::add_sweep(of_parent.selection.sweeps, {"parent", split(*parent, ',')});
  }
  std::vector<results::Cell> answers;
  Exit exit = Exit::kFine;
  run_analysis(analysis, arguments.request(of_parent), [&](const results::Cell& answer) {
    answers.push_back(answer);
    if (answer.status != results::Status::kOk) {
      reports::print_notice(
          fmt::format("{}: {}: {}", answer.name, to_string(answer.status), answer.reason));
      exit = Exit::kFailed;
    } else if (!arguments.json) {
      print(without_controls(fmt::format("{}{}\n{}", answers.size() > 1 ? "\n" : "", answer.name,
                                         analysis.text(answer))));
    }
  });
  if (arguments.json) print(reports::answers_json(analysis.name, analysis.shown, answers));
  return exit;
}

}  // namespace

Command probe_command() {
  const Strings names = launch::names_of(measure::analyses());
  return {.name = "probe",
          .summary = "Show time to safepoint, who spawned whom, or workers woken in vain",
          .options = {{"NAME", "NAME", "The analysis: " + join(names), false, names},
                      {"--parent", "TASK", "For spawns: only what this task spawned"},
                      shared("workload", "What to run", "one that suits NAME"),
                      shared("tracer"),
                      shared("collector"),
                      shared("set"),
                      shared("input"),
                      shared("repetitions", "Processes for each cell, each shown by itself", "1"),
                      shared("preset", {}, "quick, with sizes that suit NAME"),
                      shared("cpus"),
                      shared("seed"),
                      shared("timeout")},
          .examples =
              "  tare probe safepoint --collector stw,concurrent\n"
              "  tare probe spawns --parent 1\n"
              "  tare probe herd --set wake=one,all",
          .run = probe};
}

}  // namespace tare::cli
