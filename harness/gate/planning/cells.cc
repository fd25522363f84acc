#include "harness/gate/planning/cells.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/gate/planning/cell_work.h"
#include "harness/gate/planning/conformance.h"
#include "harness/gate/planning/long_processes.h"
#include "harness/gate/planning/matching.h"
#include "harness/gate/planning/program.h"
#include "harness/machine/machine.h"
#include "harness/measure/repetition/callgrind.h"
#include "harness/measure/repetition/counting.h"
#include "harness/measure/repetition/preflight.h"
#include "harness/measure/summary/summary.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/clock.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

using measure::PlannedCell;

constexpr double kOneCpusUse = 1.05;  // CPU time over wall time.

// A long process's work is extrapolated from a run at least this long, and raised by this margin.
constexpr double kLongEnoughToExtrapolateS = 0.05;
constexpr double kExtrapolationMargin = 1.25;
constexpr double kLargestWorkFactor = 1e6;

// A benchmark on both sides. The registries own the subjects.
struct Match {
  BothSides<std::shared_ptr<const launch::Registry>> registries;
  BothSides<PlannedCell> planned;
  bool has_old = true;

  std::vector<Side> sides() const { return has_old ? std::vector{kOld, kNew} : std::vector{kNew}; }
  const std::string& name() const { return planned[kNew].cell.name; }
};

// Asks each side's subject to validate the cell, and returns their notices. If one side refuses,
// its cell is marked as failed. If all do, the call was wrong, and this throws UsageError.
Strings validate(Match& match, RunContext& context) {
  Strings notices;
  std::vector<UsageError> refusals;
  for (const Side side : match.sides()) {
    measure::Plan plan{.cells = {match.planned[side]}};
    results::Cell& cell = plan.cells.front().cell;
    try {
      const std::uint64_t needed = measure::preflight(plan, context.launcher()).front();
      if (const auto available = available_memory_bytes(); available && needed > *available) {
        cell.status = results::Status::kSkipped;
        cell.reason = fmt::format("it needs about {} of memory, and {} is available",
                                  format_bytes(needed), format_bytes(*available));
      }
    } catch (const UsageError& refusal) {
      refusals.push_back(refusal);
      cell.status = results::Status::kFailed;
      cell.reason = refusal.what();
    }
    context.deadline.check();
    match.planned[side].cell = cell;
    for (const std::string& notice : plan.notices) add_once(notices, notice);
  }
  if (refusals.size() == match.sides().size()) throw UsageError(refusals.back());
  return notices;
}

std::shared_ptr<Watchdog> watchdog_for(const Match& match, const Options& options,
                                       RunContext& context, double slowdown) {
  return std::make_shared<Watchdog>(
      context, Watchdog::Patience{.timeout_s = match.planned[kNew].timeout_s * slowdown,
                                  .is_users = options.request.selection.timeout_s.has_value(),
                                  .is_timed = slowdown == 1});
}

// Whether the cell is effectively single-threaded and measures no stalls, which sharing a CPU would
// distort.
bool needs_only_one_cpu(const PlannedCell& planned, const results::Cell& run) {
  const auto is_one = [&](const char* parameter) {
    const auto* count = results::find(planned.cell.params, parameter);
    return count == nullptr || count->value == "1";
  };
  const auto wall_ns = reports::value_of(run, metrics::kWallNs);
  const auto cpu_ns = reports::value_of(run, metrics::kCpuNs);
  // A user's program may size itself by its CPUs.
  return !planned.users_command && is_one("threads") && is_one("workers") && wall_ns && cpu_ns &&
         *cpu_ns <= kOneCpusUse * *wall_ns &&
         results::find(run.metrics, metrics::kStallP99Ns) == nullptr;
}

// A subject's worker is a new thread, which the kernel may move to any CPU. `on_one_cpu` pins both
// runs of a pair to one CPU, which is less noisy than only starting them there.
Trial timing_of(const Match& match, RunContext& context, const std::shared_ptr<Watchdog>& watchdog,
                bool on_one_cpu) {
  const auto run = [match, &context, watchdog, on_one_cpu](Side side, std::size_t pair) {
    PlannedCell planned = measure::for_repetition(match.planned[side], pair);
    measure::Launcher launcher = context.launcher();
    if (on_one_cpu && context.start_cpu) launcher.cpus = {*context.start_cpu};
    return watchdog->run([&](double timeout_s) {
      planned.timeout_s = timeout_s;
      return launcher.run_once(planned);
    });
  };
  return {.run = run, .before_pair = [&context] { context.choose_start_cpu(); }};
}

Trial simulation_of(const Match& match, const Options& options, RunContext& context) {
  Strings programs;
  for (const Side side : match.sides()) programs.push_back(match.planned[side].subject->program());
  return {.is_simulated = true,
          .run =
              [match, &context,
               watchdog = watchdog_for(match, options, context, measure::kSimulationTimeoutFactor)](
                  Side side, std::size_t) {
                PlannedCell planned = match.planned[side];
                return watchdog->run([&](double timeout_s) {
                  planned.timeout_s = timeout_s / measure::kSimulationTimeoutFactor;
                  results::Cell cell = context.launcher().simulate(planned);
                  if (cell.status == results::Status::kOk && !cell.reason.empty()) {
                    cell.status = results::Status::kFailed;
                  }
                  measure::withhold_unmodelled(planned, cell.metrics);
                  return cell;
                });
              },
          .notes = simulator_fallbacks(programs, measure::RseqStandIn::kOffered)};
}

results::Cell run_for_profile(const PlannedCell& planned, const Strings& wrapper,
                              RunContext& context) {
  const PlannedCell quiet = measure::for_repetition(planned, measure::kRepetitionsWithNoiseFloor);
  try {
    return wrapper.empty() ? context.launcher().run_once(quiet)
                           : context.launcher().run_wrapped(quiet, wrapper);
  } catch (const launch::ProtocolError& error) {
    return failed_cell(error.what());
  }
}

double timed_s(const results::Cell& run) {
  return reports::value_of(run, metrics::kWallNs).value_or(0) / kNsPerSecond;
}

// Adds long processes to the comparison's last benchmark. Both sides do the same, larger amount of
// work. Returns "" on success, or else the reason for failure.
std::string lengthen(const Match& match, const Options& options, RunContext& context,
                     Comparison& comparison, bool on_one_cpu) {
  const auto multiplied = [match,
                           parameters = work_parameters(match.planned[kNew])](double factor) {
    Match longer = match;
    for (PlannedCell& planned : longer.planned) {
      planned = with_work_multiplied(planned, parameters, factor);
      planned.timeout_s += kLongProcessesGraceS;
    }
    return longer;
  };
  const auto run = [multiplied, &options, &context, on_one_cpu](Side side, double factor) {
    const Match longer = multiplied(factor);
    return timing_of(longer, context, watchdog_for(longer, options, context, 1), on_one_cpu)
        .run(side, measure::kRepetitionsWithNoiseFloor);
  };
  double factor = 1;
  results::Cell tried = run(kNew, factor);
  while (tried.status == results::Status::kOk && timed_s(tried) < kLongEnoughToExtrapolateS &&
         factor < kLargestWorkFactor) {
    tried = run(kNew, factor *= 10);
  }
  if (tried.status != results::Status::kOk) return failure_of(kNew, tried);
  if (timed_s(tried) < kLongEnoughToExtrapolateS) return "more work makes it no longer";
  factor *= kExtrapolationMargin * kLongProcessS / timed_s(tried);

  Match longest = multiplied(factor);
  try {
    validate(longest, context);
  } catch (const UsageError& refusal) {
    return refusal.what();
  }
  for (const Side side : kSides) {
    const results::Cell& cell = longest.planned[side].cell;
    if (cell.status != results::Status::kOk) return failure_of(side, cell);
  }
  add_long_processes(
      comparison, context,
      {.run = [run, factor](Side side, double share) { return run(side, share * factor); },
       .metrics = {metrics::kWallNs, metrics::kCpuNs, metrics::kPeakRssBytes,
                   metrics::kEventsLost}});
  return {};
}

// Adds the benchmark's trials to the comparison. Returns "", or why the benchmark is invalid.
std::string enter(const Match& match, const Options& options, RunContext& context,
                  Comparison& comparison) {
  for (const Side side : match.sides()) {
    const results::Cell& cell = match.planned[side].cell;
    if (cell.status != results::Status::kOk) return failure_of(side, cell);
  }
  // One trial run of each side gives the watchdog a typical duration, and shows what the cell
  // needs.
  const auto watchdog = watchdog_for(match, options, context, 1);
  const Trial try_out = timing_of(match, context, watchdog, false);
  bool simulates = false;
  bool on_one_cpu = true;
  bool is_short = false;
  bool uses_pmu = false;
  Strings counters;
  for (const Side side : match.sides()) {
    for (unsigned left = match.planned[side].warmups; left > 0; --left) {
      try_out.run(side, measure::kRepetitionsWithNoiseFloor);
    }
    const measure::Measurements tried{{try_out.run(side, measure::kRepetitionsWithNoiseFloor)}};
    const results::Cell& cell = tried.rounds.front();
    if (cell.status != results::Status::kOk) return failure_of(side, cell);
    simulates = simulates || measure::needs_simulation(match.planned[side], tried);
    on_one_cpu = on_one_cpu && needs_only_one_cpu(match.planned[side], cell);
    is_short = is_short || timed_s(cell) < kLongProcessS;
    uses_pmu = uses_pmu || measure::used_the_pmu(cell);
    for (const std::string& counter : measure::counters_in(cell)) add_once(counters, counter);
    if (const std::string warning = measure::throttling_warning(cell); !warning.empty()) {
      add_once(comparison.notices, match.name() + ": " + warning);
    }
  }
  // An open counter slows context switches, so counts and times come from separate processes.
  Match timed = match;
  if (uses_pmu) {
    for (PlannedCell& planned : timed.planned) planned = measure::without_counters(planned);
  }
  std::vector trials{timing_of(timed, context, watchdog, on_one_cpu)};
  if (uses_pmu) {
    keep_metrics(trials.front(), counters, Keep::kAllBut);
    keep_metrics(trials.emplace_back(timing_of(match, context, watchdog, on_one_cpu)), counters,
                 Keep::kOnly);
  }
  if (simulates) {
    keep_metrics(trials.back(),
                 {measure::kSimulableCounters.begin(), measure::kSimulableCounters.end()},
                 Keep::kAllBut);
    trials.push_back(simulation_of(match, options, context));
  }
  for (Trial& trial : trials) {
    trial.benchmark = comparison.benchmarks.size();
    comparison.trials.push_back(std::move(trial));
  }
  const launch::Subject& subject = *match.planned[kNew].subject;
  comparison.benchmarks.push_back({.identity = {match.planned[kOld].cell, match.planned[kNew].cell},
                                   .has_old = match.has_old,
                                   .run_for_profile =
                                       [timed, &context](Side side, const Strings& wrapper) {
                                         return run_for_profile(timed.planned[side], wrapper,
                                                                context);
                                       },
                                   .runs_under_callgrind = match.planned[kNew].users_command &&
                                                           subject.description()->simulable});
  if (match.has_old && is_short && !work_parameters(match.planned[kNew]).empty()) {
    const std::string why_not = lengthen(timed, options, context, comparison, on_one_cpu);
    if (!why_not.empty()) {
      comparison.rows.push_back(unmeasured_row(
          match.name(), "no long process can look for rare costs and leaks: " + why_not));
    }
  }
  return {};
}

std::vector<Match> match_cells(SideKind kind, const Options& options, RunContext& context,
                               Comparison& comparison) {
  const BothSides<SidePlan> plans = plan_sides(kind, options, context, comparison);
  BothSides<std::vector<results::Cell>> cells;
  for (const Side side : kSides) {
    for (const PlannedCell& planned : plans[side].cells) cells[side].push_back(planned.cell);
  }
  context.deadline.check();

  std::vector<Match> found;
  for (const auto& [old_index, new_index] : match_benchmarks(cells, options, context, comparison)) {
    Match& match = found.emplace_back(Match{{plans[kOld].registry, plans[kNew].registry}});
    match.has_old = old_index.has_value();
    if (old_index) match.planned[kOld] = plans[kOld].cells[*old_index];
    match.planned[kNew] = plans[kNew].cells[new_index];
    for (const std::string& notice : validate(match, context)) {
      add_once(comparison.notices, fmt::format("Note that {}.", notice));
    }
  }
  return found;
}

}  // namespace

Comparison comparison_of_cells(SideKind kind, const Options& options, RunContext& context) {
  Comparison comparison;
  std::vector<Match> entered;
  try {
    entered = match_cells(kind, options, context, comparison);
  } catch (const UsageError&) {
    if (context.deadline.left_s() > 0)
      throw;  // Otherwise the deadline cut a subject's description short.
  } catch (const OutOfTime&) {
    entered.clear();
  }
  if (entered.empty() && context.deadline.left_s() <= 0) {
    return {.rows = {unmeasured_row(options.sides[kNew], kNoTimeToMeasure)}};
  }

  BothSides<SideToCheck> sides;
  for (Match& match : entered) {
    for (const Side side : match.sides()) {
      sides[side].registry = match.registries[side].get();
      sides[side].cells.push_back(&match.planned[side]);
    }
  }
  const Rows conformance = kind == SideKind::kCommands ? Rows{} : check_conformance(sides, context);
  comparison.rows.insert(comparison.rows.end(), conformance.begin(), conformance.end());

  for (std::size_t at = 0; at < entered.size(); ++at) {
    if (options.fail_fast && worst_of(comparison.rows) >= Verdict::kRegression) break;
    const std::string& name = entered[at].name();
    context.progress.update({.done = at, .total = entered.size(), .doing = "trying " + name});
    try {
      const std::string fault = enter(entered[at], options, context, comparison);
      if (!fault.empty()) comparison.rows.push_back(invalid_row(name, fault));
    } catch (const OutOfTime&) {
      comparison.rows.push_back(unmeasured_row(name, kNoTimeToMeasure));
    }
  }
  const auto timed = std::ranges::count_if(comparison.benchmarks,
                                           [](const Benchmark& one) { return !one.lengthens; });
  if (timed < std::ssize(entered)) comparison.extent = Extent::kPart;
  return comparison;
}

}  // namespace tare::gate
