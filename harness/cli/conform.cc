#include "harness/conform/conform.h"

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/conform/matrix.h"
#include "harness/conform/plan.h"
#include "harness/machine/machine.h"
#include "harness/measure/output_folder.h"
#include "reports/terminal/progress.h"
#include "runtime/base/files.h"

namespace tare::cli {
namespace {

conform::Options conform_options(const Arguments& arguments, const measure::Request& request) {
  conform::Options options{.checks = arguments.find_items("--check"),
                           .all = arguments.has("--all"),
                           .seed = *measure::with_defaults(request.selection).seed,
                           .repetitions = request.selection.repetitions.value_or(1),
                           .cpus = request.cpus,
                           .time_limit_s = request.selection.timeout_s};
  if (const auto jobs = arguments.find("--jobs")) {
    options.jobs = measure::OptionValue{"jobs", *jobs}.whole(1, 256);
  }
  return options;
}

void list_conformance(std::vector<conform::PlannedCheck> plan, bool json) {
  conform::Checks checks;
  for (conform::PlannedCheck& planned : plan) {
    if (!planned.program.empty()) planned.check.detail = "only listed";
    checks.push_back(std::move(planned.check));
  }
  print(json ? results::to_json(checks) : conform::terminal_list(checks));
}

void save_conformance(const results::Results& results, const std::string& folder) {
  write_file_atomically(path_from(folder, "conformance.json"),
                        results::to_json(results.conformance));
  write_file_atomically(path_from(folder, "junit.xml"), conform::junit_xml(results.conformance));
  // In the output folder of a run, that run's report must not be replaced.
  const bool has_run = path_exists(path_from(folder, "results.json"));
  const std::string pages = has_run ? path_from(folder, "conformance") : folder;
  reports::print_notice("report: " + draw_report(results, pages).page);
}

Exit exit_of_checks(const conform::Checks& checks) {
  bool some_passed = false;
  bool some_skipped = false;
  for (const results::ConformanceCheck& check : checks) {
    if (check.result == results::CheckResult::kFail) return Exit::kFailed;
    some_passed |= check.result == results::CheckResult::kPass;
    some_skipped |=
        check.result == results::CheckResult::kSkipped && check.detail != conform::kForeign;
  }
  if (some_passed || !some_skipped) return Exit::kFine;
  reports::print_notice("every check was skipped, so nothing is known to conform");
  return Exit::kInconclusive;
}

Exit check_conformance(const Arguments& arguments) {
  const measure::Request request = arguments.request();
  const conform::Options options = conform_options(arguments, request);
  const std::vector<unsigned> cpus = machine::usable_cpus(request.cpus);
  const launch::Registry registry = launch::Registry::load();
  const measure::Selection& asked = request.selection;
  const conform::PluginNames plugins = conform::choose_plugins(
      registry, {asked.tracers.names, asked.collectors.names, asked.probes.names});
  std::vector<conform::PlannedCheck> plan = conform::plan_checks(registry, plugins, options);
  if (arguments.has("--list")) {
    list_conformance(std::move(plan), arguments.json);
    return Exit::kFine;
  }

  std::optional<measure::OutputFolder> folder;
  if (request.out) folder.emplace(*request.out);
  results::Results results{
      .command = arguments.command_line, .seed = options.seed, .started = results::utc_now()};
  results.conformance = conform::run_checks(std::move(plan), options);
  print(arguments.json ? results::to_json(results.conformance)
                       : conform::terminal_matrix(results.conformance));
  if (folder) {
    results.machine = machine::describe_machine({cpus, registry.unavailable()});
    results.build = machine::describe_build({});
    save_conformance(results, folder->path());
  }
  return exit_of_checks(results.conformance);
}

}  // namespace

Command conform_command() {
  return {
      .name = "conform",
      .summary = "Check that tracers, collectors and probe sinks keep their contracts and promises",
      .options =
          {shared("tracer", {}, "every plug-in, if none of the three lists is given"),
           shared("collector", {}, "likewise"),
           shared("probes", "Probe sinks", "likewise"),
           {"--check", "LIST",
            "Only these checks: names, or extended regular expressions that match whole names",
            true},
           {"--all", "", "Also try the checks of what a plug-in doesn't promise"},
           {"--list", "", "Show the checks and what each requires, and run none"},
           shared("seed", "Seeds the checks' random choices"),
           shared("repetitions", "Runs of each check, each with the next seed", "1"),
           shared("timeout", "The time limit of one run of a check", "the check's own"),
           {"--jobs", "N",
            "Checks to run at once; from 1 to 256 (default: one more than the CPUs, up to 8)"},
           shared("cpus"),
           shared("out",
                  "Write conformance.json, junit.xml and report.html there. Beside a run's "
                  "results, the page goes in conformance/",
                  "none")},
      .examples =
          "  tare conform\n"
          "  tare conform --tracer spdlog --all\n"
          "  tare conform --collector concurrent --check '.*weak.*' --repetitions 100",
      .run = check_conformance};
}

}  // namespace tare::cli
