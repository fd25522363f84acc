#include "harness/measure/analyses.h"

#include <algorithm>

#include "harness/launch/interrupt.h"
#include "harness/machine/machine.h"
#include "harness/measure/repetition/preflight.h"
#include "harness/measure/run.h"
#include "reports/terminal/probe_answers.h"
#include "reports/terminal/progress.h"
#include "runtime/base/memory.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

bool some_workload_has(const launch::Registry& registry, const Strings& workloads,
                       std::string_view parameter) {
  return std::any_of(workloads.begin(), workloads.end(), [&](const std::string& name) {
    const launch::WorkloadDescription* workload = registry.find_workload(name);
    return workload != nullptr && results::find(workload->parameters, parameter) != nullptr;
  });
}

Job job_for(const Analysis& analysis, const Request& request, const launch::Registry& registry) {
  Request defaults{{.probes = {{analysis.name}}, .repetitions = 1}};
  Selection& selection = defaults.selection;
  Strings workloads = request.selection.workloads.names;
  if (workloads.empty() && !request.selection.input) {
    workloads = selection.workloads.names = {analysis.workload};
    if (!request.selection.preset) selection.sweeps = analysis.sizes;
  }
  if (!analysis.workers.empty() && some_workload_has(registry, workloads, "workers")) {
    selection.sweeps.push_back({"workers", {analysis.workers}});
  }
  return make_job(overlay(defaults, request), std::nullopt);
}

results::Cell answer_of(const PlannedCell& planned, const Launcher& launcher,
                        std::uint64_t needed_bytes) {
  results::Cell answer = planned.cell;
  skip_if_too_large(answer, needed_bytes, available_memory_bytes());
  if (answer.status != results::Status::kOk) return answer;
  launch::Repetition run = launcher.time(planned);
  answer.status = run.status;
  answer.reason = std::move(run.reason);
  answer.metrics = std::move(run.metrics);
  answer.series = std::move(run.series);
  return answer;
}

}  // namespace

const std::vector<Analysis>& analyses() {
  static const std::vector<Analysis> kAll{
      {.name = "safepoint",
       .workload = "garbage",
       .sizes = {{"live", {"8MiB"}}},
       .workers = "2",
       .shown = {metrics::kSafepointCount, metrics::kSafepointP50Ns, metrics::kSafepointP99Ns,
                 metrics::kSafepointMaxNs, "safepoint_histogram", "late_tasks"},
       .text = reports::safepoint_text},
      {.name = "spawns",
       .workload = "channels",
       .shown = {metrics::kSpawnCount, metrics::kSpawnParents, metrics::kSpawnsUnlisted, "parents",
                 "spawns"},
       .text = reports::spawns_text},
      {.name = "herd",
       .workload = "server",
       // So light a load that workers sleep between requests.
       .sizes = {{"rate", {"2000"}},
                 {"requests", {"4000"}},
                 {"fibers", {"100"}},
                 {"live", {"256KiB"}},
                 {"noise", {"off"}}},
       .workers = "4",
       .shown = {metrics::kTasksQueued, metrics::kWakingCount, metrics::kWorkersWoken,
                 metrics::kFoundWork, metrics::kFoundNothing, metrics::kWokenPerTask,
                 metrics::kWokenPerWaking, "wakings"},
       .text = reports::herd_text}};
  return kAll;
}

const Analysis& analysis_named(const std::optional<std::string>& name) {
  const Strings names = launch::names_of(analyses());
  if (!name) throw UsageError("no analysis is named", "choose from: " + join(names));
  if (const Analysis* found = results::find(analyses(), *name)) return *found;
  throw unknown_name("", "analysis", *name, names);
}

void run_analysis(const Analysis& analysis, const Request& flags,
                  const std::function<void(const results::Cell&)>& on_answer) {
  const launch::InterruptGuard guard;
  const launch::Registry registry = launch::Registry::load();
  const Job job = job_for(analysis, flags, registry);
  const Launcher launcher{.cpus = machine::usable_cpus(job.request.cpus)};
  Plan plan = make_plan(job, registry);
  // Nothing is compared, so no baseline is needed.
  std::erase_if(plan.cells, [](const PlannedCell& cell) { return !cell.asked_for; });
  const std::vector<std::uint64_t> needed_bytes = preflight(plan, launcher);
  for (const std::string& notice : plan.notices) reports::print_notice(notice);
  for (std::size_t index = 0; index < plan.cells.size(); ++index) {
    for (unsigned round = 0; round < plan.cells[index].repetitions; ++round) {
      const results::Cell answer = answer_of(plan.cells[index], launcher, needed_bytes[index]);
      on_answer(answer);
      if (answer.status != results::Status::kOk) break;
    }
  }
}

}  // namespace tare::measure
