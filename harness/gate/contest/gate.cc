#include "harness/gate/contest/gate.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/gate/contest/cells.h"
#include "harness/gate/contest/contestants.h"
#include "harness/gate/contest/program_folders.h"
#include "harness/gate/sampling/sampler.h"
#include "harness/launch/build_folder.h"
#include "harness/launch/copied_build.h"
#include "harness/launch/interrupt.h"
#include "harness/machine/machine.h"
#include "harness/measure/planning/options.h"
#include "runtime/base/paths.h"

namespace tare::gate {
namespace {

constexpr double kDefaultMaxTimeS = 600;

void refuse_flags_for_cells(const Options& options) {
  const measure::Selection& given = options.request.selection;
  for (const auto& [flag, is_given] : {std::pair{"--workload", !given.workloads.names.empty()},
                                       {"--tracer", !given.tracers.names.empty()},
                                       {"--collector", !given.collectors.names.empty()},
                                       {"--probes", !given.probes.names.empty()},
                                       {"--set", !given.sweeps.empty()},
                                       {"--input", given.input.has_value()},
                                       {"--counters", !given.counters.empty()},
                                       {"--preset", given.preset.has_value()},
                                       {"--suite", options.suite.has_value()}}) {
    if (!is_given) continue;
    throw UsageError(
        fmt::format("{} chooses tare's cells, but OLD and NEW are Google Benchmark programs", flag),
        "choose benchmarks with --filter, or name two build folders");
  }
}

// The folder may be an install prefix, whose manifest is in a subfolder.
bool holds_subjects(const std::string& folder) {
  return !launch::find_manifest_folder(folder).empty();
}

// Empty unless OLD and NEW are Google Benchmark programs, or folders of them.
FoundPrograms programs_of(const Options& options) {
  const auto& [old_path, new_path] = options.contestants;
  const bool are_folders = is_folder(old_path) && is_folder(new_path);
  if (!options.programs.empty() && !are_folders) {
    throw UsageError("--program names a path within OLD and NEW, which must both be folders",
                     "tare gate old/build build --program bench/sort");
  }
  if (are_folders &&
      (!options.programs.empty() || std::ranges::none_of(options.contestants, holds_subjects))) {
    FoundPrograms found = find_programs(options.contestants, options.programs);
    // Two bare words may still name plug-ins.
    if (found.pairs.empty() && std::ranges::any_of(options.contestants, looks_like_path)) {
      refuse_folders_without_benchmarks(options.contestants);
    }
    return found;
  }
  if (kind_of(options.contestants) != Contestants::kPrograms) return {};
  return {.pairs = {{{Strings{program_path(old_path)}, Strings{program_path(new_path)}}}}};
}

GateResult decide(const Options& options, const Contest& contest, Venue& venue) {
  const unsigned shards = venue.shard ? venue.shard->count : 1;
  GateResult result{.command = "gate",
                    .old_label = options.contestants[kOld],
                    .new_label = options.contestants[kNew],
                    .notices = contest.notices,
                    .on_inconclusive = options.policy.on_inconclusive};
  result.rows = sample(contest, options.policy,
                       {.seed = venue.seed,
                        .shards = shards,
                        .fail_fast = options.fail_fast,
                        .max_time_s = venue.deadline.max_time_s(),
                        .elapsed_s = [&] { return venue.deadline.elapsed_s(); },
                        .show_progress = [&](const auto& state) { venue.progress.update(state); }});
  if (options.fail_fast && worst_of(result.rows) >= Verdict::kRegression) {
    result.notices.emplace_back("The gate stopped at its first failure, as --fail-fast asks.");
  }
  result.details = {{"seconds", venue.deadline.elapsed_s()},
                    {"max_seconds", venue.deadline.max_time_s()},
                    {"seed", static_cast<double>(venue.seed)}};
  if (venue.longest_process_s > 0) {
    result.details.push_back({"longest_process_seconds", venue.longest_process_s});
  }
  if (venue.shard) {
    result.details.push_back({"shard", fmt::format("{}/{}", venue.shard->index, shards)});
    if (!contest.dealt.empty()) result.details.push_back({"benchmarks_digest", contest.dealt});
  }
  return result;
}

}  // namespace

GateResult run_gate(const Options& options) {
  const launch::InterruptGuard guard;
  Venue venue(options.max_time_s.value_or(kDefaultMaxTimeS));
  venue.cpus = options.request.cpus;
  venue.seed = *measure::with_defaults(options.request.selection).seed;
  venue.shard = options.request.shard;
  machine::usable_cpus(venue.cpus);
  launch::require_own_libraries(options.contestants[kOld], options.contestants[kNew],
                                options.programs);

  if (const FoundPrograms programs = programs_of(options); !programs.pairs.empty()) {
    refuse_flags_for_cells(options);
    Contest contest = contest_of_programs(programs.pairs, options, venue);
    contest.notices.insert(contest.notices.end(), programs.notices.begin(), programs.notices.end());
    return decide(options, contest, venue);
  }
  const Contestants kind = kind_of(options.contestants);
  if (options.min_time_s) {
    throw UsageError("--min-time is for Google Benchmark programs, and a cell's work is fixed",
                     "size the work with --set or --preset");
  }
  return decide(options, contest_of_cells(kind, options, venue), venue);
}

}  // namespace tare::gate
