#include "harness/figures/request.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/figures/experiments.h"
#include "harness/machine/machine.h"
#include "harness/measure/planning/choices.h"
#include "reports/terminal/progress.h"
#include "runtime/base/paths.h"

namespace tare::figures {
namespace {

constexpr double kDefaultTimeS = 600;

// The claims whose verdict more repetitions could settle.
Strings undecided(const std::vector<const Claim*>& claims, const results::Results& results) {
  const reports::figures::Measurements so_far(results, "");
  Strings names;
  for (const Claim* claim : claims) {
    const auto goes_on = [&](const results::Cell& cell) {
      return cell.is_sequential && claim->uses(cell);
    };
    if (std::ranges::any_of(results.cells, goes_on) &&
        assess(*claim, so_far).evidence.is_in_the_noise()) {
      names.emplace_back(claim->name);
    }
  }
  return names;
}

std::uint64_t bytes_of(const machine::Facts& machine, std::string_view name,
                       std::uint64_t unknown) {
  const auto* fact = results::find(machine, name);
  const double* bytes = fact != nullptr ? std::get_if<double>(&fact->value) : nullptr;
  return bytes != nullptr ? static_cast<std::uint64_t>(*bytes) : unknown;
}

// Each name gets an origin, as in a suite file, so that a peer that isn't installed is left out
// with a notice instead of an error.
measure::Selection selection_of(const Experiment& experiment, const measure::Selection& flags,
                                const std::string& figure) {
  const std::string origin = "the figure " + figure;
  measure::Selection selection{
      .workloads = {{experiment.workload}, origin},
      .tracers = {experiment.tracers, origin},
      .collectors = {experiment.collectors, origin},
      .probes = {{experiment.probes}, origin},
      .repetitions = experiment.repetitions,
      .simulate = experiment.simulate,
      .preset = flags.preset,
      .seed = flags.seed,
      .timeout_s = flags.timeout_s ? flags.timeout_s : experiment.timeout_s,
      .keep_traces = experiment.probes == "trace",
      .claim = experiment.until_decided ? figure : ""};
  for (const auto& [key, values] : experiment.sweeps) {
    measure::add_sweep(selection.sweeps, {key, values, origin});
  }
  return selection;
}

// Refuses a user's plug-in that doesn't exist or isn't installed, in the runner's words.
void require_plugins(const launch::Registry& registry, const measure::Selection& flags) {
  Strings notices;
  const auto require = [&](const char* workload, const measure::Selection& selection) {
    measure::choose_plugins(registry, selection, measure::choose_workload(registry, workload, ""),
                            false, notices);
  };
  if (!flags.tracers.names.empty()) require("events", {.tracers = flags.tracers});
  if (!flags.collectors.names.empty()) require("garbage", {.collectors = flags.collectors});
}

void say_what_no_figure_shows(const measure::Job& job, const measure::Selection& flags) {
  for (const auto list : {&measure::Selection::tracers, &measure::Selection::collectors}) {
    Strings unused = (flags.*list).names;
    for (const measure::Selection& selection : job.selections) {
      std::erase_if(unused,
                    [&](const auto& name) { return contains((selection.*list).names, name); });
    }
    if (unused.empty()) continue;
    reports::print_notice(fmt::format("left out: none of these figures can show {}", join(unused)));
  }
}

}  // namespace

Strings figure_names() {
  Strings names;
  for (const Claim& claim : reports::figures::all_claims())
    add_once(names, std::string(claim.name));
  return names;
}

std::vector<const Claim*> choose_claims(const Strings& names) {
  const Strings known = figure_names();
  for (const std::string& name : names) {
    if (!contains(known, name)) throw unknown_name("", "figure", name, known);
  }
  std::vector<const Claim*> chosen;
  for (const Claim& claim : reports::figures::all_claims()) {
    if (names.empty() || contains(names, claim.name)) chosen.push_back(&claim);
  }
  return chosen;
}

measure::Job make_job(const std::vector<const Claim*>& claims, const measure::Request& flags,
                      const machine::Facts& machine, const Strings& all_tracers) {
  const measure::Selection& chosen = flags.selection;
  measure::Job job{.request = measure::with_defaults(flags), .is_suite = true};
  job.request.out = path_from(flags.out.value_or(kDefaultOut), kMeasurementsFolder);
  // Only the user's plug-ins, as tare's own are checked by its tests.
  job.plugins_to_check = conform::PluginNames{chosen.tracers.names, chosen.collectors.names};
  if (job.request.selection.preset == measure::Preset::kQuick) {
    job.request.max_time_s = flags.max_time_s.value_or(kDefaultTimeS);
  }
  job.undecided_claims = [claims](const results::Results& results) {
    return undecided(claims, results);
  };
  const PlanInputs inputs{
      .preset = *job.request.selection.preset,
      .memory_bytes = std::min(bytes_of(machine, "memory_bytes", 4 * kGiB),
                               bytes_of(machine, "memory_limit_bytes", UINT64_MAX)),
      .l2_bytes = bytes_of(machine, "l2_cache_bytes", kMiB),
      .all_tracers = all_tracers,
      .more_tracers = chosen.tracers.names,
      .more_collectors = chosen.collectors.names};
  for (const Claim* claim : claims) {
    for (const Experiment& experiment : experiments_for(claim->name, inputs)) {
      job.selections.push_back(selection_of(experiment, chosen, std::string(claim->name)));
    }
  }
  return job;
}

measure::Job make_job(const std::vector<const Claim*>& claims, const measure::Request& flags) {
  const launch::Registry registry = launch::Registry::load();
  require_plugins(registry, flags.selection);
  Strings tracers = registry.tracers();
  std::erase_if(tracers, [&](const std::string& tracer) {
    return registry.find_subject(tracer, "concurrent", "events") == nullptr;
  });
  for (const launch::Unavailable& peer : registry.unavailable()) {
    if (peer.kind == "tracer") add_once(tracers, peer.name);  // For the notice.
  }
  const machine::Facts machine = machine::describe_machine({machine::usable_cpus(flags.cpus)});
  measure::Job job = make_job(claims, flags, machine, tracers);
  say_what_no_figure_shows(job, flags.selection);
  return job;
}

SavedRun read_saved_run(const std::string& path) {
  const std::string inner = path_from(path, kMeasurementsFolder);
  const bool is_out = is_folder(inner);
  std::string file = is_out ? inner : path;
  if (is_folder(file)) file = path_from(file, "results.json");
  if (!path_exists(file)) {
    throw UsageError(file + ": there is no such file or folder",
                     "name the folder that `tare figures` wrote, or its results.json");
  }
  // The figures are redrawn in place only in a folder that `tare figures` wrote. Any other may hold
  // a report, whose plots they would replace.
  return {results::read(file), folder_of(file), is_out ? path : kDefaultOut};
}

std::vector<const Claim*> claims_measured_in(const SavedRun& run) {
  const std::vector<results::Cell>& cells = run.results.cells;
  std::vector<const Claim*> claims = choose_claims({});
  std::erase_if(claims, [&](const Claim* claim) {
    return std::none_of(cells.begin(), cells.end(), claim->uses);
  });
  if (claims.empty()) {
    throw UsageError(run.folder + ": no figure has a cell in these results",
                     "measure some with `tare figures`");
  }
  return claims;
}

}  // namespace tare::figures
