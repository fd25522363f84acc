#include "harness/measure/planning/job.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/measure/planning/commands.h"
#include "harness/measure/planning/suite.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::measure {
namespace {

// Flags replace a suite's keys, except that --workload picks among the suite's runs.
std::vector<Selection> select_from(const Suite& suite, const Selection& flags) {
  const Strings& wanted = flags.workloads.names;
  std::vector<Selection> selections;
  Strings offered;
  for (const Suite::Run& run : suite.runs) {
    Selection selection = overlay(suite.defaults.selection, run.selection);
    if (!selection.commands.names.empty() || !flags.commands.names.empty()) {
      if (wanted.empty()) selections.push_back(overlay(selection, flags));
      continue;
    }
    NameList workloads = selection.workloads.names.empty() ? flags.workloads : selection.workloads;
    if (workloads.names.empty()) {
      throw UsageError(located(run.origin, "no workload is named"),
                       R"(add: workload = "NAME", or command = "COMMAND")");
    }
    for (const std::string& name : workloads.names) add_once(offered, name);
    if (!wanted.empty()) {
      std::erase_if(workloads.names,
                    [&](const std::string& name) { return !contains(wanted, name); });
    }
    selection = overlay(selection, flags);
    selection.workloads = workloads;
    if (!workloads.names.empty()) selections.push_back(std::move(selection));
  }
  for (const std::string& name : wanted) {
    if (!contains(offered, name))
      throw unknown_name("", "run of the suite with workload", name, offered);
  }
  return selections;
}

}  // namespace

Job make_job(const Request& flags, const std::optional<std::string>& suite_path) {
  Selection chosen = flags.selection;
  Suite suite;
  if (!suite_path && chosen.commands.names.empty()) refuse_options_of_commands(chosen);
  if (suite_path) {
    suite = parse_suite(read_file(*suite_path, kMiB), *suite_path);
  } else if (chosen.workloads.names.empty() && chosen.commands.names.empty()) {
    if (chosen.input) {
      throw UsageError("--input needs a workload to read it",
                       "add --workload NAME; `tare list` shows what each one takes");
    }
    const Preset preset = *with_defaults(chosen).preset;
    suite = parse_suite(built_in_suite(preset), fmt::format("the {} suite", to_string(preset)));
    chosen.preset.reset();  // It chose the suite, whose runs may have presets of their own.
  }

  Job job{.request = overlay(suite.defaults, flags), .is_suite = !suite.runs.empty()};
  job.selections = job.is_suite ? select_from(suite, chosen) : std::vector{chosen};
  job.narrowed = job.is_suite && !(chosen.workloads.names.empty() && chosen.tracers.names.empty() &&
                                   chosen.collectors.names.empty() && chosen.probes.names.empty());
  const bool is_smoke = flags.selection.preset == Preset::kSmoke ||
                        std::ranges::all_of(job.selections, [](const Selection& selection) {
                          return selection.preset == Preset::kSmoke;
                        });
  const bool is_full = std::ranges::any_of(
      job.selections, [](const Selection& selection) { return selection.preset == Preset::kFull; });
  // A suite's runs may differ in preset. The whole job gets the defaults of the largest.
  job.request.selection.preset = is_smoke  ? Preset::kSmoke
                                 : is_full ? Preset::kFull
                                           : Preset::kQuick;
  // Smoke is for seeing that things work, unless the user says when to stop.
  for (Selection& selection : job.selections) {
    if (selection.preset == Preset::kSmoke && !selection.precision && !flags.max_time_s) {
      selection.repetitions = selection.repetitions.value_or(1);
    }
  }
  job.has_unused_stop_flags = (flags.max_time_s || flags.selection.precision) &&
                              std::ranges::all_of(job.selections, [](const Selection& one) {
                                return one.repetitions.has_value();
                              });
  job.request = with_defaults(job.request);
  return job;
}

}  // namespace tare::measure
