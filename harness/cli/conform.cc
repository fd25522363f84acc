#include "harness/conform/conform.h"

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/conform/agenda.h"
#include "harness/conform/matrix.h"
#include "harness/machine/machine.h"
#include "harness/measure/output_folder.h"
#include "reports/terminal/progress.h"
#include "runtime/base/files.h"

namespace tare::cli {
namespace {

// The flags that it shares with `tare run` are read by the same code.
measure::Request conform_request(const Arguments& arguments) {
  measure::Request request;
  for (const auto& [name, value] : arguments.given) {
    if (contains(measure::request_options(), name.substr(2))) {
      measure::apply_option(request, name.substr(2), value);
    }
  }
  return request;
}

conform::Options conform_options(const Arguments& arguments, const measure::Request& request) {
  conform::Options options{.all = arguments.find("--all").has_value(),
                           .seed = request.selection.seed.value_or(1),
                           .repetitions = request.selection.repetitions.value_or(1),
                           .cpus = request.cpus,
                           .time_limit_s = request.selection.timeout_s};
  for (const std::string& list : arguments.find_all("--check")) {
    for (const std::string& pattern : split(list, ',')) options.checks.push_back(pattern);
  }
  if (const auto jobs = arguments.find("--jobs")) {
    options.jobs = measure::parse_whole_option("jobs", *jobs, 1, 256);
  }
  return options;
}

void list_conformance(std::vector<conform::Item> agenda, bool json) {
  conform::Checks checks;
  for (conform::Item& item : agenda) {
    if (!item.program.empty()) item.check.detail = "only listed";
    checks.push_back(std::move(item.check));
  }
  print(json ? results::to_json(checks) : conform::terminal_list(checks));
}

void save_conformance(const results::Results& results, const std::string& folder) {
  write_file_atomically(path_from(folder, "conformance.json"),
                        results::to_json(results.conformance));
  write_file_atomically(path_from(folder, "junit.xml"), conform::junit_xml(results.conformance));
  // Where a run has left its results, its report stays.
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
  const measure::Request request = conform_request(arguments);
  const conform::Options options = conform_options(arguments, request);
  const std::vector<unsigned> cpus = machine::usable_cpus(request.cpus);
  const launch::Registry registry = launch::Registry::load();
  const measure::Selection& asked = request.selection;
  const conform::PluginNames plugins = conform::choose_plugins(
      registry, {asked.tracers.names, asked.collectors.names, asked.probes.names});
  std::vector<conform::Item> agenda = conform::make_agenda(registry, plugins, options);
  if (arguments.find("--list")) {
    list_conformance(std::move(agenda), arguments.json);
    return Exit::kFine;
  }

  std::optional<measure::OutputFolder> folder;
  if (request.out) folder.emplace(*request.out);
  results::Results results{
      .command = arguments.command_line, .seed = options.seed, .started = results::utc_now()};
  results.conformance = conform::run_agenda(std::move(agenda), options);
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
      .options = {{"--tracer", "LIST", "Tracers (default, with no list at all: every plug-in)",
                   true},
                  {"--collector", "LIST", "Collectors", true},
                  {"--probes", "LIST", "Probe sinks", true},
                  {"--check", "LIST",
                   "Only these checks: names, or regular expressions for whole names", true},
                  {"--all", "", "Also try the checks of what a plug-in doesn't promise"},
                  {"--list", "", "Show the checks and what each requires, and run none"},
                  {"--seed", "N", "For the checks' random choices (default: 1)"},
                  {"--repetitions", "N",
                   "Runs of each check, each with the next seed (default: 1)"},
                  {"--timeout", "SECONDS", "For one run of a check (default: the check's own)"},
                  {"--jobs", "N", "Checks at once (default: one more than the CPUs, up to 8)"},
                  {"--cpus", "LIST", "Keep the checks on these CPUs, like 0,2-5"},
                  {"--out", "DIR", "Write conformance.json, junit.xml and report.html there"}},
      .examples =
          "  tare conform\n"
          "  tare conform --tracer spdlog --all\n"
          "  tare conform --collector concurrent --check '.*weak.*' --repetitions 100",
      .run = check_conformance};
}

}  // namespace tare::cli
