// Each analysis is a probe sink of the same name. This runs a workload under it, and saves nothing.
#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/cli/probe_answers.h"
#include "harness/launch/interrupt.h"
#include "harness/machine/machine.h"
#include "harness/measure/repetition/preflight.h"
#include "reports/terminal/progress.h"
#include "runtime/base/memory.h"
#include "runtime/base/units.h"

namespace tare::cli {
namespace {

struct Analysis {
  std::string name;
  std::string workload;  // The default,
  Strings sizes;         // and its KEY=VALUEs, unless a preset is named.
  std::string workers;  // The default for any workload: one alone waits for nobody, and wakes none.
  Strings shown;        // The sink's metrics and series.
  std::string (*text)(const results::Cell&);
};

Analysis analysis_named(const std::optional<std::string>& name) {
  const std::vector<Analysis> all{
      {.name = "safepoint",
       .workload = "garbage",
       .sizes = {"live=8MiB"},
       .workers = "2",
       .shown = {"safepoint_count", "safepoint_p50_ns", "safepoint_p99_ns", "safepoint_max_ns",
                 "safepoint_histogram", "late_tasks"},
       .text = safepoint_text},
      {.name = "spawns",
       .workload = "channels",
       .shown = {"spawn_count", "spawn_parents", "spawns_unlisted", "parents", "spawns"},
       .text = spawns_text},
      {.name = "herd",
       .workload = "server",
       // So light a load that workers sleep between requests.
       .sizes = {"rate=2000", "requests=4000", "fibers=100", "live=256KiB", "noise=off"},
       .workers = "4",
       .shown = {"tasks_queued", "waking_count", "workers_woken", "found_work", "found_nothing",
                 "woken_per_task", "woken_per_waking", "wakings"},
       .text = herd_text}};
  const Strings names = launch::names_of(all);
  if (!name) throw UsageError("no analysis is named", "choose from: " + join(names));
  if (const Analysis* found = results::find(all, *name)) return *found;
  throw unknown_name("", "analysis", *name, names);
}

bool some_workload_has(const launch::Registry& registry, const Strings& workloads,
                       std::string_view parameter) {
  return std::any_of(workloads.begin(), workloads.end(), [&](const std::string& name) {
    const launch::WorkloadDescription* workload = registry.find_workload(name);
    return workload != nullptr && results::find(workload->parameters, parameter) != nullptr;
  });
}

measure::Job job_for(const Analysis& analysis, const Arguments& arguments,
                     const launch::Registry& registry) {
  measure::Request request;
  for (const auto& [name, value] : arguments.given) {
    if (name == "--parent") {
      if (analysis.name != "spawns") throw UsageError("--parent is for `tare probe spawns`");
      measure::apply_option(request, "set", "parent=" + value);
    } else if (name != "NAME") {
      measure::apply_option(request, name.substr(2), value);
    }
  }
  measure::Request defaults;
  measure::apply_option(defaults, "probes", analysis.name);
  measure::apply_option(defaults, "repetitions", "1");
  Strings workloads = request.selection.workloads.names;
  if (workloads.empty() && !request.selection.input) {
    workloads = {analysis.workload};
    measure::apply_option(defaults, "workload", analysis.workload);
    for (const std::string& size : analysis.sizes) {
      if (!request.selection.preset) measure::apply_option(defaults, "set", size);
    }
  }
  if (!analysis.workers.empty() && some_workload_has(registry, workloads, "workers")) {
    measure::apply_option(defaults, "set", "workers=" + analysis.workers);
  }
  request.selection = measure::overlay(defaults.selection, request.selection);
  return measure::make_job(request, std::nullopt);
}

results::Cell answer_of(const measure::PlannedCell& planned, const measure::Launcher& launcher,
                        std::uint64_t needed_bytes) {
  results::Cell answer = planned.cell;
  if (answer.status != results::Status::kOk) return answer;
  if (const auto available = available_memory_bytes();
      needed_bytes > available.value_or(needed_bytes)) {
    answer.status = results::Status::kSkipped;
    answer.reason = fmt::format("it needs about {} of memory, and {} is available",
                                format_bytes(needed_bytes), format_bytes(*available));
    return answer;
  }
  launch::Repetition run = launcher.time(planned);
  answer.status = run.status;
  answer.reason = std::move(run.reason);
  answer.metrics = std::move(run.metrics);
  answer.series = std::move(run.series);
  return answer;
}

Exit probe(const Arguments& arguments) {
  const launch::InterruptGuard guard;
  const Analysis analysis = analysis_named(arguments.find("NAME"));
  const launch::Registry registry = launch::Registry::load();
  const measure::Job job = job_for(analysis, arguments, registry);
  const measure::Launcher launcher{.cpus = machine::usable_cpus(job.cpus)};
  measure::Plan plan = measure::make_plan(job, registry);
  // Nothing is compared, so no baseline is needed.
  std::erase_if(plan.cells, [](const measure::PlannedCell& cell) { return !cell.asked_for; });
  const std::vector<std::uint64_t> needed_bytes = measure::preflight(plan, launcher);
  for (const std::string& notice : plan.notices) reports::print_notice(notice);

  std::vector<results::Cell> answers;
  bool all_answered = true;
  for (std::size_t index = 0; index < plan.cells.size(); ++index) {
    for (unsigned round = 0; round < plan.cells[index].repetitions; ++round) {
      const results::Cell& answer =
          answers.emplace_back(answer_of(plan.cells[index], launcher, needed_bytes[index]));
      if (answer.status != results::Status::kOk) {
        reports::print_notice(
            fmt::format("{}: {}: {}", answer.name, to_string(answer.status), answer.reason));
        all_answered = false;
        break;
      }
      if (arguments.json) continue;
      print(without_controls(fmt::format("{}{}\n{}", answers.size() > 1 ? "\n" : "", answer.name,
                                         analysis.text(answer))));
    }
  }
  if (arguments.json) print(answers_json(analysis.name, analysis.shown, answers));
  return all_answered ? Exit::kFine : Exit::kFailed;
}

}  // namespace

Command probe_command() {
  return {
      .name = "probe",
      .summary = "Show time to safepoint, who spawned whom, or workers woken in vain",
      .options =
          {{"NAME", "NAME", "safepoint, spawns or herd", false, {"safepoint", "spawns", "herd"}},
           {"--parent", "TASK", "For spawns: only what this task spawned"},
           {"--workload", "LIST", "What to run (default: one that suits NAME)", true},
           {"--tracer", "LIST", "Tracers (default: the workload's own)", true},
           {"--collector", "LIST", "Collectors (default: concurrent)", true},
           {"--set", "KEY=V1,V2", "Set or sweep a parameter; repeatable", true},
           {"--input", "FILE", "A capture or document (default: generated)"},
           {"--repetitions", "N", "Processes for each cell, shown apart (default: 1)"},
           {"--preset", "NAME", "smoke, quick or full: the size of the work"},
           {"--cpus", "LIST", "Keep subjects on these CPUs, like 0,2-5"},
           {"--seed", "N", "For the workload (default: 1)"},
           {"--timeout", "SECONDS", "For one process (default: the preset's)"}},
      .examples =
          "  tare probe safepoint --collector stw,concurrent\n"
          "  tare probe spawns --parent 1\n"
          "  tare probe herd --set wake=one,all",
      .run = probe};
}

}  // namespace tare::cli
