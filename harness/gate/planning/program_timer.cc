#include "harness/gate/planning/program_timer.h"

#include <algorithm>
#include <cmath>

#include "harness/gate/planning/long_processes.h"
#include "harness/gate/policy/metrics.h"
#include "reports/import/gbench/threads.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/memory.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

// The library runs the loop repeatedly, each time up to 10 times longer, and finally for 1.4 times
// the minimum time. These bound the total of those runs, as multiples of the minimum time and of
// the last run.
constexpr double kMostWorkOverMinTime = 2.6;
constexpr double kMostWorkOverLastLoop = 1.9;
// The library also stops once the real time reaches this multiple of the minimum time.
constexpr double kMostRealOverMinTime = 5;

// A run that overshoots by this factor has untimed parts. A busy machine can explain less.
constexpr double kFarTooLong = 4;
// The bounds on the factor from one minimum time to the next.
constexpr double kLeastStep = 1.2;
constexpr double kLargestStep = 100;
// The time limits for one sizing run, and for the work of one long run.
constexpr double kLongestTryS = 1;
constexpr double kLongestWorkS = 8;

constexpr double kBaseRunShare = 0.01;

double figure_of(const results::Cell& cell, std::string_view metric) {
  return reports::value_of(cell, metric).value_or(0);
}

Metric& metric_in(results::Cell& cell, std::string_view name) {
  return *std::ranges::find(cell.metrics, name, &Metric::name);
}

// A lower bound on the time that one repetition's iterations took. The rest of the process may be
// start-up, and the set-up before each run of the loop.
double work_s(const TimedRun& run, const TimedRun& once) {
  const double loops = std::log10(std::max(run.iterations, 1.0)) + 2;
  return std::max(run.process_s - loops * once.process_s, 0.0) / run.repetitions;
}

// A lower bound on the reported loop's duration, including its untimed parts.
double lasted_s(const TimedRun& run, const TimedRun& once) {
  return std::max(run.loop_s, work_s(run, once) / kMostWorkOverLastLoop);
}

// The factor by which untimed parts lengthen the work, or 1 if it is under kFarTooLong.
double untimed_factor(const Sizing& sizing) {
  if (sizing.min_time_s == 0) return 1;
  const double times =
      work_s(sizing.last, sizing.once) / (kMostWorkOverMinTime * sizing.min_time_s);
  return times > kFarTooLong ? times : 1;
}

double long_min_time_s(const Sizing& sizing) {
  const TimedRun& run = sizing.last;
  // It is over 1 if the library adds up threads, and near 0 if the loop mostly sleeps.
  const double counted_share = run.loop_s > 0 ? run.counted_s / run.loop_s : 1;
  if (counted_share * kMostRealOverMinTime < 1) return kLongProcessS / kMostRealOverMinTime;
  return kLongProcessS * std::max(counted_share, 1.0) / untimed_factor(sizing);
}

}  // namespace

TimedRun ProgramTimer::run(double min_time_s, unsigned repetitions) const {
  TimedRun timed;
  timed.cell = watchdog->run([&](double timeout_s) {
    timed = program.time(benchmark, min_time_s, repetitions, timeout_s);
    return timed.cell;
  });
  return timed;
}

Sizing size_short_runs(const ProgramTimer& timer, const TimedRun& once, double short_s) {
  Sizing sizing{once, once};
  const auto is_far_too_long = [&] {
    return work_s(sizing.last, once) > kFarTooLong * kMostWorkOverMinTime * short_s;
  };
  double tried_s = once.counted_s;
  while (tried_s < short_s) {
    const double step = std::clamp(kLongestTryS / sizing.last.process_s, 4.0, kLargestStep);
    // A first iteration that the library counted as no time at all gives nothing to multiply.
    tried_s = std::min(short_s, std::max(tried_s, 1e-7) * step);
    sizing.min_time_s = tried_s;
    timer.watchdog->forget_runs();
    sizing.last = timer.run(sizing.min_time_s);
    // One slow run may be noise, so try again.
    if (sizing.last.cell.status == results::Status::kOk && is_far_too_long()) {
      sizing.last = timer.run(sizing.min_time_s);
    }
    if (sizing.last.cell.status != results::Status::kOk || is_far_too_long()) break;
  }
  const bool ignored_one = once.iterations > gbench::threads_of(once.cell);
  const bool ignored_more = sizing.min_time_s > 0 && sizing.last.iterations == once.iterations;
  sizing.has_fixed_length =
      (timer.benchmark.has_setting("iterations:") || timer.benchmark.has_setting("min_time:")) &&
      (ignored_one || ignored_more);
  return sizing;
}

double short_min_time_s(const Sizing& sizing, double short_s) {
  return short_s / untimed_factor(sizing);
}

LongRuns::LongRuns(BothSides<ProgramTimer> timers, const BothSides<Sizing>& sizings,
                   std::optional<double> users_s)
    : timers_(std::move(timers)),
      once_{sizings[kOld].once, sizings[kNew].once},
      is_adjustable_(!users_s && !sizings[kNew].has_fixed_length) {
  if (sizings[kNew].has_fixed_length) {
    const TimedRun& once = once_[kNew];
    repetitions_ = std::min(users_s.value_or(kLeastStep * kLongProcessS) / once.loop_s,
                            kLongestWorkS / once.process_s);
    return;
  }
  for (const Side side : kSides) {
    const Sizing& sizing = sizings[side];
    note_limit(side, sizing.last, std::max(sizing.min_time_s, sizing.last.counted_s));
  }
  wanted_s_ = std::min(long_min_time_s(sizings[kOld]), long_min_time_s(sizings[kNew]));
  min_time_s_ = users_s.value_or(std::min({wanted_s_, limits_s_[kOld], limits_s_[kNew]}));
}

results::Cell LongRuns::run(Side side, double share) {
  // A limit estimated from short runs may be too low, as when memory grows only at first.
  while (is_adjustable_ && min_time_s_ * kLeastStep < wanted_s_) {
    for (const Side each : kSides) run_share(each, 1);
    if (!raise_min_time(wanted_s_)) wanted_s_ = min_time_s_;
  }
  TimedRun run = run_share(side, share);
  while (is_adjustable_ && share == 1 && is_too_short(side, run) &&
         raise_min_time(min_time_s_ * kLeastStep * kLongProcessS / lasted_s(run, once_[side]))) {
    run = run_share(side, share);
  }
  if (run.cell.status != results::Status::kOk) return run.cell;

  // The baseline is measured for each run, since an error in a shared one would bias every pair.
  results::Cell base = run_share(side, kBaseRunShare * share).cell;
  if (base.status != results::Status::kOk) return base;
  const double growth =
      figure_of(run.cell, metrics::kPeakRssBytes) - figure_of(base, metrics::kPeakRssBytes);
  run.cell.metrics.push_back(metrics::kMemoryGrowthBytes.of(std::max(growth, 0.0)));
  return run.cell;
}

TimedRun LongRuns::run_share(Side side, double share) {
  timers_[side].watchdog->forget_runs();
  TimedRun run = timers_[side].run(share * min_time_s_,
                                   static_cast<unsigned>(std::ceil(share * repetitions_)));
  if (share == 1 && run.cell.status == results::Status::kOk) note_limit(side, run, min_time_s_);
  return run;
}

void LongRuns::note_limit(Side side, const TimedRun& run, double min_time_s) {
  const auto budget_bytes =
      static_cast<double>(std::min(kGiB, available_memory_bytes().value_or(4 * kGiB) / 4));
  const double grown_bytes = figure_of(run.cell, metrics::kPeakRssBytes) -
                             figure_of(once_[side].cell, metrics::kPeakRssBytes);
  limits_s_[side] = min_time_s * std::min(budget_bytes / std::max(grown_bytes, 1.0),
                                          kLongestWorkS / std::max(work_s(run, once_[side]), 1e-6));
}

// Returns false, and changes nothing, if the limits leave no useful step.
bool LongRuns::raise_min_time(double wanted_s) {
  const double raised_s =
      std::min({wanted_s, kLargestStep * min_time_s_, limits_s_[kOld], limits_s_[kNew]});
  if (raised_s < kLeastStep * min_time_s_ || raised_s <= 0) return false;
  min_time_s_ = raised_s;
  return true;
}

// A run that stopped before its minimum time would not last longer with a higher one.
bool LongRuns::is_too_short(Side side, const TimedRun& run) const {
  return run.cell.status == results::Status::kOk && run.counted_s >= min_time_s_ &&
         lasted_s(run, once_[side]) < kLongProcessS;
}

void equalise_memory_growth(Pair& pair) {
  const auto least = [&](const MetricInfo& metric) {
    return std::min(figure_of(pair[kOld], metric), figure_of(pair[kNew], metric));
  };
  const bool both_grow =
      least(metrics::kMemoryGrowthBytes) > metrics::kMemoryGrowthBytes.gate.floor;
  const double fewest = least(metrics::kIterations);
  for (results::Cell& cell : pair) {
    const double share = fewest / figure_of(cell, metrics::kIterations);
    metric_in(cell, metrics::kMemoryGrowthBytes).value =
        figure_of(cell, metrics::kMemoryGrowthBytes) * share;
    if (both_grow) keep_metrics(cell, {metrics::kPeakRssBytes}, Keep::kAllBut);
  }
}

void excuse_extra_iterations(Pair& pair) {
  const double share =
      figure_of(pair[kOld], metrics::kIterations) / figure_of(pair[kNew], metrics::kIterations);
  const double old_bytes = figure_of(pair[kOld], metrics::kPeakRssBytes);
  const double new_bytes = figure_of(pair[kNew], metrics::kPeakRssBytes);
  if (share >= 1 || new_bytes <= old_bytes) return;
  metric_in(pair[kNew], metrics::kPeakRssBytes).value = std::max(old_bytes, share * new_bytes);
}

}  // namespace tare::gate
