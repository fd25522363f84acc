#include "harness/gate/planning/gate.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/gate/diagnosis/diagnosis.h"
#include "harness/gate/planning/cells.h"
#include "harness/gate/planning/program_folders.h"
#include "harness/gate/planning/sides.h"
#include "harness/gate/sampling/sampler.h"
#include "harness/launch/build_folder.h"
#include "harness/launch/copied_build.h"
#include "harness/launch/interrupt.h"
#include "harness/machine/machine.h"
#include "harness/measure/planning/commands.h"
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
        fmt::format("{} chooses tare's cells, but OLD and NEW are benchmark programs", flag),
        "choose benchmarks with --filter, or name two build folders");
  }
}

// The folder may be an install prefix, whose manifest is in a subfolder.
bool holds_subjects(const std::string& folder) {
  return !launch::find_manifest_folder(folder).empty();
}

// Empty unless OLD and NEW are Google Benchmark programs, or folders of them.
FoundPrograms programs_of(const Options& options) {
  const auto& [old_path, new_path] = options.sides;
  const bool are_folders = is_folder(old_path) && is_folder(new_path);
  if (!options.programs.empty() && !are_folders) {
    throw UsageError("--program names a path within OLD and NEW, which must both be folders",
                     "tare gate old/build build --program bench/sort");
  }
  if (are_folders &&
      (!options.programs.empty() || std::ranges::none_of(options.sides, holds_subjects))) {
    FoundPrograms found = find_programs(options.sides, options.programs);
    // Two bare words may still name plug-ins.
    if (found.pairs.empty() && std::ranges::any_of(options.sides, looks_like_path)) {
      refuse_folders_without_benchmarks(options.sides);
    }
    return found;
  }
  if (kind_of(options.sides) != SideKind::kPrograms) return {};
  return {.pairs = {{{Strings{program_path(old_path)}, Strings{program_path(new_path)}}}}};
}

GateResult decide(const Options& options, const Comparison& comparison, RunContext& context) {
  const unsigned shards = context.shard ? context.shard->count : 1;
  GateResult result{.command = "gate",
                    .old_label = options.sides[kOld],
                    .new_label = options.sides[kNew],
                    .notices = comparison.notices,
                    .on_inconclusive = options.policy.on_inconclusive};
  result.rows =
      sample(comparison, options.policy,
             {.seed = context.seed,
              .shards = shards,
              .fail_fast = options.fail_fast,
              .max_time_s = context.deadline.max_time_s(),
              .elapsed_s = [&] { return context.deadline.elapsed_s(); },
              .show_progress = [&](const auto& state) { context.progress.update(state); }});
  diagnose(comparison, context, result.rows, result.notices);
  if (options.fail_fast && worst_of(result.rows) >= Verdict::kRegression) {
    result.notices.emplace_back("The gate stopped at its first failure, as --fail-fast asks.");
  }
  result.details = {{"seconds", context.deadline.elapsed_s()},
                    {"max_seconds", context.deadline.max_time_s()},
                    {"seed", static_cast<double>(context.seed)}};
  if (context.longest_process_s > 0) {
    result.details.push_back({"longest_process_seconds", context.longest_process_s});
  }
  if (context.shard) {
    result.details.push_back({"shard", fmt::format("{}/{}", context.shard->index, shards)});
    if (!comparison.dealt.empty())
      result.details.push_back({"benchmarks_digest", comparison.dealt});
  }
  return result;
}

}  // namespace

GateResult run_gate(const Options& options) {
  const launch::InterruptGuard guard;
  RunContext context(options.request.max_time_s.value_or(kDefaultMaxTimeS));
  context.cpus = options.request.cpus;
  context.seed = *measure::with_defaults(options.request.selection).seed;
  context.shard = options.request.shard;
  machine::usable_cpus(context.cpus);
  if (!options.request.selection.commands.names.empty()) {
    return decide(options, comparison_of_cells(SideKind::kCommands, options, context), context);
  }
  measure::refuse_options_of_commands(options.request.selection);
  launch::require_own_libraries(options.sides[kOld], options.sides[kNew], options.programs);

  if (const FoundPrograms programs = programs_of(options); !programs.pairs.empty()) {
    refuse_flags_for_cells(options);
    Comparison comparison = comparison_of_programs(programs.pairs, options, context);
    comparison.notices.insert(comparison.notices.end(), programs.notices.begin(),
                              programs.notices.end());
    return decide(options, comparison, context);
  }
  const SideKind kind = kind_of(options.sides);
  if (options.min_time_s) {
    throw UsageError("--min-time is for Google Benchmark programs, and a cell's work is fixed",
                     "size the work with --set or --preset");
  }
  return decide(options, comparison_of_cells(kind, options, context), context);
}

}  // namespace tare::gate
