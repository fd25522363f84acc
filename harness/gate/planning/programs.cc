#include "harness/gate/planning/programs.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "harness/gate/planning/long_processes.h"
#include "harness/gate/planning/matching.h"
#include "harness/gate/planning/program_timer.h"
#include "harness/gate/policy/metrics.h"
#include "harness/gate/policy/names.h"
#include "harness/measure/repetition/callgrind.h"
#include "reports/import/gbench/gbench.h"
#include "reports/import/gbench/threads.h"
#include "reports/model/labels/cells.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

constexpr double kProgramTimeoutS = 300;

// Much of the noise is between processes, so many short processes are better than a few long ones.
// A program that starts slowly measures for longer, in proportion to its start-up time.
constexpr double kShortestMeasuringS = 0.002;
constexpr double kLongestMeasuringS = 0.1;
constexpr double kMeasuringPerStartUp = 0.2;
// A profiled process runs for longer, so that its start-up takes few of the samples.
constexpr double kProfiledS = 0.15;

// An iteration shorter than this is simulated many times over, where the library allows.
constexpr double kShortIterationS = 50e-6;
constexpr std::uint64_t kShortIterations = 100;

// A benchmark, and the program that has it.
struct Target {
  Program program;
  ListedBenchmark listed;
};

// A benchmark that is being tried.
struct Candidate {
  Benchmark benchmark;
  BothSides<std::optional<Target>> targets;  // OLD's is empty for one that only NEW has.
  BothSides<TimedRun> once;                  // A run of one iteration.

  std::vector<Side> sides() const {
    return benchmark.has_old ? std::vector{kOld, kNew} : std::vector{kNew};
  }
};

bool grows_with_iterations(const Sizing& sizing) {
  return reports::value_of(sizing.last.cell, metrics::kPeakRssBytes).value_or(0) >
         reports::value_of(sizing.once.cell, metrics::kPeakRssBytes).value_or(0) +
             metrics::kMemoryGrowthBytes.gate.floor;
}

// Gives OLD's times the meaning that they have in NEW's version of the library.
std::function<void(Pair&)> version_converter(const Candidate& candidate) {
  return [from = candidate.once[kOld].version, to = candidate.once[kNew].version](Pair& pair) {
    const Strings unknown = gbench::restate_threaded(pair[kOld], from, to);
    std::erase_if(pair[kOld].metrics, [&](const Metric& metric) {
      return metric.source == Source::kReported && contains(unknown, metric.name);
    });
  };
}

bool has_comparable_times(const Candidate& candidate) {
  results::Cell cell = candidate.once[kOld].cell;
  return !contains(
      gbench::restate_threaded(cell, candidate.once[kOld].version, candidate.once[kNew].version),
      metrics::kWallNs);
}

std::uint64_t simulated_iterations(const Candidate& candidate) {
  const std::vector<Side> sides = candidate.sides();
  const auto takes_iterations = [&](Side side) {
    return candidate.targets[side]->program.takes_iterations(kProgramTimeoutS);
  };
  const bool is_short = candidate.once[sides.front()].loop_s < kShortIterationS;
  return is_short && std::ranges::all_of(sides, takes_iterations) ? kShortIterations : 1;
}

class ProgramPlanner {
 public:
  ProgramPlanner(const Options& options, RunContext& context)
      : options_(options),
        context_(context),
        simulates_(options.request.selection.simulate == measure::Simulate::kAlways) {}

  Comparison plan(const std::vector<ProgramPair>& programs) {
    if (simulates_ && find_program("valgrind").empty()) {
      throw UsageError("--simulate needs valgrind, which is not on PATH", "apt install valgrind");
    }
    for (const ProgramPair& pair : programs) list(pair);
    if (!comparison_.rows.empty() && cells_[kNew].empty()) return std::move(comparison_);
    const bool is_all_listed = comparison_.rows.empty();
    const std::vector<BenchmarkMatch> matches =
        match_benchmarks(cells_, options_, context_, comparison_);
    const std::size_t rows_before = comparison_.rows.size();
    for (std::size_t at = 0; at < matches.size(); ++at) {
      const auto [old_index, new_index] = matches[at];
      Candidate candidate{{.has_old = old_index.has_value()}};
      for (const Side side : candidate.sides()) {
        const std::size_t index = side == kOld ? *old_index : new_index;
        candidate.benchmark.identity[side] = cells_[side][index];
        candidate.targets[side] = targets_[side][index];
      }
      const std::string& name = cells_[kNew][new_index].name;
      context_.progress.update({.done = at, .total = matches.size(), .doing = "trying " + name});
      try {
        enter(candidate);
      } catch (const OutOfTime&) {
        comparison_.rows.push_back(unmeasured_row(name, kNoTimeToMeasure));
      }
    }
    if (comparison_.rows.size() > rows_before || !is_all_listed) comparison_.extent = Extent::kPart;
    return std::move(comparison_);
  }

 private:
  enum class Use : std::uint8_t { kListing, kShort, kLong, kSimulation };

  // A first short run or listing counts as hung if it takes half of the gate's time. That rule
  // doesn't apply to long processes and simulations, which may really need so long.
  std::shared_ptr<Watchdog> new_watchdog(Use use) const {
    const std::optional<double> users = options_.request.selection.timeout_s;
    Watchdog::Patience patience{.timeout_s = users.value_or(kProgramTimeoutS),
                                .is_users = users.has_value(),
                                .is_timed = use == Use::kShort || use == Use::kLong};
    if (use == Use::kListing || use == Use::kShort) {
      patience.first_run_s = std::max(1.0, context_.deadline.max_time_s() / 2);
    }
    if (use == Use::kSimulation) patience.timeout_s *= measure::kSimulationTimeoutFactor;
    if (use == Use::kLong) patience.timeout_s += kLongProcessesGraceS;
    return std::make_shared<Watchdog>(context_, patience);
  }

  // A program that fails to list on either side gets one row, and none for its benchmarks.
  void list(const ProgramPair& pair) {
    const std::string prefix = pair.name.empty() ? "" : pair.name + ":";
    if (!prefix.empty() && std::ranges::any_of(options_.policy.ignored, [&](const auto& pattern) {
          return pattern.ends_with('*') && matches(pattern, prefix);
        })) {
      return;
    }
    BothSides<std::vector<ListedBenchmark>> lists;
    for (const Side side : kSides) {
      if (pair.commands[side].empty()) continue;
      const std::string& label = pair.name.empty() ? options_.sides[side] : pair.name;
      try {
        const results::Cell listing = new_watchdog(Use::kListing)->run([&](double timeout_s) {
          results::Cell cell = Program(pair.commands[side], context_).list(lists[side], timeout_s);
          // A listing that was cut short can't tell names from other text.
          if (cell.status == results::Status::kOk) context_.deadline.check();
          return cell;
        });
        if (listing.status == results::Status::kOk) continue;
        comparison_.rows.push_back(invalid_row(label, failure_of(side, listing)));
      } catch (const OutOfTime&) {
        comparison_.rows.push_back(unmeasured_row(label, kNoTimeToMeasure));
      }
      return;
    }
    for (const Side side : kSides) {
      if (lists[side].empty()) continue;
      const Program program(pair.commands[side], context_);
      for (const ListedBenchmark& listed : lists[side]) {
        cells_[side].push_back(
            {.name = prefix + listed.label(),
             .family = program.is_go() ? results::kGoTestFamily : results::kBenchmarkFamily});
        targets_[side].push_back({program, listed});
      }
    }
  }

  static ProgramTimer timer_of(const Candidate& candidate, Side side,
                               std::shared_ptr<Watchdog> watchdog) {
    return {candidate.targets[side]->program, candidate.targets[side]->listed, std::move(watchdog)};
  }

  // Returns why the benchmark is invalid, if it is.
  std::string run_once(Candidate& candidate) const {
    const auto watchdog = new_watchdog(Use::kShort);
    for (const Side side : candidate.sides()) {
      const TimedRun& run = candidate.once[side] = timer_of(candidate, side, watchdog).run(0);
      if (run.cell.status != results::Status::kOk) return failure_of(side, run.cell);
    }
    return {};
  }

  // From version 1.9.3, the library turns address randomisation off. Every process of a build would
  // then have the same alignments and cache conflicts, a bias that more pairs can't average out. So
  // randomisation is forced on for both sides if either is recent enough to report its version. It
  // is not forced if a program then fails, as a script that calls `setarch -R` does.
  void keep_addresses_random(Candidate& candidate) const {
    if (candidate.once[kOld].version.empty() && candidate.once[kNew].version.empty()) return;
    Candidate kept = candidate;
    for (const Side side : kept.sides()) kept.targets[side]->program.keep_addresses_random(true);
    if (run_once(kept).empty()) candidate = std::move(kept);
  }

  Trial timing(const Candidate& candidate, double min_time_s,
               const BothSides<std::shared_ptr<Watchdog>>& watchdogs) const {
    return {.benchmark = comparison_.benchmarks.size(),
            .run =
                [candidate, min_time_s, watchdogs](Side side, std::size_t) {
                  return timer_of(candidate, side, watchdogs[side]).run(min_time_s).cell;
                },
            .before_pair = [&context = context_] { context.choose_start_cpu(); },
            .after_pair = version_converter(candidate)};
  }

  Trial simulation(const Candidate& candidate) const {
    Strings paths;
    for (const Side side : candidate.sides())
      paths.push_back(candidate.targets[side]->program.path());
    return {.benchmark = comparison_.benchmarks.size(),
            .is_simulated = true,
            .run =
                [targets = candidate.targets, iterations = simulated_iterations(candidate),
                 watchdog = new_watchdog(Use::kSimulation)](Side side, std::size_t) {
                  return watchdog->run([&](double timeout_s) {
                    return targets[side]->program.simulate(targets[side]->listed, iterations,
                                                           timeout_s);
                  });
                },
            .notes = simulator_fallbacks(paths)};
  }

  LongProcesses long_processes(const Candidate& candidate, const BothSides<Sizing>& sizings) const {
    const auto runs = std::make_shared<LongRuns>(
        BothSides<ProgramTimer>{timer_of(candidate, kOld, new_watchdog(Use::kLong)),
                                timer_of(candidate, kNew, new_watchdog(Use::kLong))},
        sizings, options_.min_time_s);
    Strings metrics{metrics::kMemoryGrowthBytes};
    if (!options_.min_time_s) metrics.insert(metrics.end(), {metrics::kWallNs, metrics::kCpuNs});
    // Short processes then judge the peak of one iteration, which misses a pool that fills up.
    if (std::ranges::any_of(sizings, grows_with_iterations))
      metrics.push_back(metrics::kPeakRssBytes);
    return {.run = [runs](Side side, double share) { return runs->run(side, share); },
            .complete =
                [convert = version_converter(candidate)](Pair& pair) {
                  convert(pair);
                  equalise_memory_growth(pair);
                },
            .metrics = std::move(metrics)};
  }

  // Adds the benchmark's trials to the comparison, or else a row that says why it has none.
  void enter(Candidate& candidate) {
    const std::string name = candidate.benchmark.identity[kNew].name;
    if (const std::string fault = run_once(candidate); !fault.empty()) {
      comparison_.rows.push_back(invalid_row(name, fault));
      return;
    }
    if (!has_comparable_times(candidate)) {
      comparison_.rows.push_back(unmeasured_row(
          name, fmt::format("what a time means under Threads depends on the library's version, "
                            "which is '{}' in OLD and '{}' in NEW: build both with one release",
                            candidate.once[kOld].version, candidate.once[kNew].version)));
      return;
    }
    keep_addresses_random(candidate);
    const TimedRun& once = candidate.once[candidate.sides().front()];
    const double start_up_s =
        std::min(once.process_s, candidate.once[kNew].process_s) - once.loop_s;
    const double short_s = options_.min_time_s.value_or(
        std::clamp(start_up_s * kMeasuringPerStartUp, kShortestMeasuringS, kLongestMeasuringS));

    const BothSides<std::shared_ptr<Watchdog>> watchdogs{new_watchdog(Use::kShort),
                                                         new_watchdog(Use::kShort)};
    BothSides<Sizing> sizings;
    double min_time_s = short_s;
    for (const Side side : candidate.sides()) {
      const Sizing& sizing = sizings[side] = size_short_runs(
          timer_of(candidate, side, watchdogs[side]), candidate.once[side], short_s);
      if (sizing.last.cell.status != results::Status::kOk) {
        comparison_.rows.push_back(invalid_row(name, failure_of(side, sizing.last.cell)));
        return;
      }
      if (!options_.min_time_s)
        min_time_s = std::min(min_time_s, short_min_time_s(sizing, short_s));
    }

    std::vector trials{timing(candidate, min_time_s, watchdogs)};
    // Faster code gets through more iterations, and must not be charged for their memory.
    if (std::ranges::any_of(sizings, grows_with_iterations)) {
      keep_metrics(trials.front(), {metrics::kPeakRssBytes}, Keep::kAllBut);
      keep_metrics(trials.emplace_back(timing(candidate, 0, watchdogs)), {metrics::kPeakRssBytes},
                   Keep::kOnly);
      trials.back().notes = {"of one iteration, as it grows with their number"};
    } else if (sizings[kNew].has_fixed_length) {
      trials.front().after_pair = [convert = version_converter(candidate)](Pair& pair) {
        convert(pair);
        excuse_extra_iterations(pair);
      };
    }
    const bool is_go = candidate.targets[kNew]->program.is_go();
    if (simulates_ && is_go)
      add_once(comparison_.notices,
               "Go's benchmarks are only timed: Callgrind can't mark their loops.");
    if (simulates_ && !is_go) {
      keep_metrics(trials.front(),
                   {measure::kSimulableCounters.begin(), measure::kSimulableCounters.end()},
                   Keep::kAllBut);
      trials.push_back(simulation(candidate));
    }
    Benchmark& benchmark = comparison_.benchmarks.emplace_back(candidate.benchmark);
    benchmark.runs_under_callgrind = !is_go;
    benchmark.run_for_profile = [candidate,
                                 profiled_s = min_time_s * std::max(kProfiledS / short_s, 1.0)](
                                    Side side, const Strings& wrapper) {
      const auto& [program, listed] = *candidate.targets[side];
      if (wrapper.empty()) return program.time(listed, profiled_s, 1, kProgramTimeoutS).cell;
      return program.run_wrapped(listed, wrapper, simulated_iterations(candidate),
                                 kProgramTimeoutS);
    };
    comparison_.trials.insert(comparison_.trials.end(), trials.begin(), trials.end());
    if (!candidate.benchmark.has_old ||
        once.loop_s >= options_.min_time_s.value_or(kLongProcessS)) {
      return;
    }
    if (sizings[kNew].has_fixed_length && once.repetitions > 1) {
      comparison_.notices.push_back(fmt::format(
          "{} sets both its length and its repetitions, so no longer process could look for rare "
          "costs and leaks in it.",
          name));
    } else {
      add_long_processes(comparison_, context_, long_processes(candidate, sizings));
    }
  }

  const Options& options_;
  RunContext& context_;
  bool simulates_;
  BothSides<std::vector<results::Cell>> cells_;  // Only their names.
  BothSides<std::vector<Target>> targets_;       // One for each cell.
  Comparison comparison_;
};

}  // namespace

Comparison comparison_of_programs(const std::vector<ProgramPair>& programs, const Options& options,
                                  RunContext& context) {
  return ProgramPlanner(options, context).plan(programs);
}

}  // namespace tare::gate
