#include "harness/measure/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/launch/interrupt.h"
#include "harness/machine/machine.h"
#include "harness/measure/conformance.h"
#include "harness/measure/execution.h"
#include "harness/measure/fingerprint.h"
#include "harness/measure/planning/shard.h"
#include "harness/measure/repetition/preflight.h"
#include "reports/formats/text.h"
#include "reports/terminal/progress.h"
#include "runtime/base/units.h"

namespace tare::measure {
namespace {

std::vector<const launch::Subject*> subjects_of(const Plan& plan) {
  std::vector<const launch::Subject*> subjects;
  subjects.reserve(plan.cells.size());
  for (const PlannedCell& planned : plan.cells) subjects.push_back(planned.subject);
  return subjects;
}

std::vector<results::Named<std::string>> summaries_of(const Plan& plan) {
  std::vector<results::Named<std::string>> summaries;
  const auto add = [&](const std::string& kind, const auto* described) {
    if (described == nullptr || described->summary.empty()) return;
    results::add_if_new(summaries, {kind + " " + described->name, described->summary});
  };
  for (const PlannedCell& planned : plan.cells) {
    const launch::Description* description = planned.subject->description();
    if (description == nullptr) continue;
    add("workload", planned.subject->workload(planned.cell.workload));
    add("tracer", &description->tracer);
    add("collector", &description->collector);
    add("probes", results::find(description->probes, planned.cell.probes));
  }
  return summaries;
}

void skip_what_will_not_fit(Plan& plan, const std::vector<std::uint64_t>& needed_bytes,
                            const std::vector<Measurements>& measured) {
  const std::optional<std::uint64_t> available = available_memory_bytes();
  for (std::size_t index = 0; index < plan.cells.size(); ++index) {
    if (rounds_done(plan.cells[index], measured[index])) continue;
    skip_if_too_large(plan.cells[index].cell, needed_bytes[index], available);
  }
}

bool all_went_well(const results::Results& results, const Plan& plan,
                   const std::vector<Measurements>& measured) {
  if (!has_no_failed_cell(results)) return false;
  for (std::size_t index = 0; index < plan.cells.size(); ++index) {
    const std::optional<launch::Repetition>& simulation = measured[index].simulation;
    if (plan.cells[index].simulate == Simulate::kAlways && simulation &&
        !simulation->reason.empty())
      return false;
  }
  return true;
}

// Says which program or input has changed since the fingerprint `identity` was taken, if any.
std::string change_during_run(const std::string& identity, const Plan& plan,
                              const results::Results& results) {
  try {
    return fingerprint_difference(identity, fingerprint(plan, results));
  } catch (const UsageError& error) {
    return error.what();
  }
}

}  // namespace

bool has_no_failed_cell(const results::Results& results) {
  return std::ranges::all_of(results.cells, [](const results::Cell& cell) {
    return cell.status == results::Status::kOk || cell.status == results::Status::kSkipped;
  });
}

FinishedRun run(const Job& job, const std::string& command) {
  const Request& request = job.request;
  const launch::InterruptGuard guard;
  const std::vector<unsigned> cpus = machine::usable_cpus(request.cpus);
  const launch::Registry registry = launch::Registry::load();
  Plan plan = make_plan(job, registry);
  results::Results header{.build = machine::describe_build(subjects_of(plan)),
                          .command = command,
                          .seed = *request.selection.seed,
                          .started = results::utc_now(),
                          .summaries = summaries_of(plan),
                          .goals = request.goals};
  if (request.shard) header.shard = keep_shard(plan, *request.shard);
  // Subjects don't know `min` or `sustainable`, so they are checked and warmed up with no limit.
  for (PlannedCell& planned : plan.cells) {
    if (planned.min_heap_multiple || planned.searches_heap()) planned.set("heap", "none");
    if (planned.is_search() && !planned.searches_heap()) planned.set("rate", "max");
  }
  const std::vector<std::uint64_t> needed_bytes = preflight(plan, {.cpus = request.cpus});
  header.machine = machine::describe_machine({cpus, registry.unavailable()});
  const std::string identity = fingerprint(plan, header);
  launch::throw_if_interrupted();

  OutputFolder folder(*request.out);
  std::vector<Measurements> measured(plan.cells.size());
  if (*request.resume && folder.has_journal()) {
    measured = folder.resume(identity, plan);
    std::size_t rounds = 0;
    for (const Measurements& cell : measured) rounds += cell.rounds.size();
    reports::print_notice("resuming, with " + reports::count_of(rounds, "repetition") + " done");
  } else {
    if (*request.resume)
      reports::print_notice(
          fmt::format("{} has no run to resume, so this one starts afresh", *request.out));
    folder.start(identity);
  }
  for (const std::string& notice : plan.notices) reports::print_notice(notice);
  if (job.has_unused_stop_flags) {
    reports::print_notice("with a number of repetitions, --max-time and --precision are not used");
  }
  const Plan as_fingerprinted = plan;
  skip_what_will_not_fit(plan, needed_bytes, measured);
  const bool has_plugins = !plugins_of(plan).tracers.empty() || job.plugins_to_check;
  if (*request.conform && has_plugins)
    header.conformance = check_before_timing(registry, plan, job);

  results::Results results = execute(job, plan, std::move(header), measured, folder);
  if (const std::string change = change_during_run(identity, as_fingerprinted, results);
      !change.empty()) {
    results.missing.push_back(
        {"a run of one build and input", "a file changed while it was measured: " + change});
    results::write(results, folder.results_path());
    folder.discard_journal();
  }
  const bool succeeded = results.missing.empty() && all_went_well(results, plan, measured);
  return {std::move(results), std::move(folder), succeeded};
}

}  // namespace tare::measure
