// Runs one benchmark of a program for a length of real time.
//
// The library can only be given a minimum for the time that it counts, and that may be far from
// the time that passes. It leaves out sleep, PauseTiming and whatever UseManualTime doesn't time,
// and it adds up the threads. So the minimum that suits a length has to be found by trying.
#pragma once

#include <memory>

#include "harness/gate/planning/program.h"
#include "harness/gate/sampling/comparison.h"

namespace tare::gate {

// Each run is watched for a hang. All throw OutOfTime and Interrupted.
struct ProgramTimer {
  Program program;
  ListedBenchmark benchmark;
  std::shared_ptr<Watchdog> watchdog;

  TimedRun run(double min_time_s, unsigned repetitions = 1) const;
};

// The results of the sizing runs for one side of a benchmark.
struct Sizing {
  TimedRun once;                  // A run that was asked for one iteration.
  TimedRun last;                  // The longest that was tried, which may have failed.
  double min_time_s = 0;          // The minimum that `last` was given.
  bool has_fixed_length = false;  // It sets Iterations or MinTime, and so ignores the minimum.
};

// Tries longer and longer runs, up to a minimum time of `short_s`. Stops early if they take far
// longer than that.
Sizing size_short_runs(const ProgramTimer& timer, const TimedRun& once, double short_s);
// The minimum time for processes of about the length that `short_s` usually gives.
double short_min_time_s(const Sizing& sizing, double short_s);

// Runs of kLongProcessS or more, unless their memory would grow too large first. Both sides get
// the same minimum time, since the cost of an iteration may depend on how many there are. A
// benchmark of fixed length is repeated instead.
class LongRuns {
 public:
  // `users_s` is the user's --min-time, which is used however long it takes.
  LongRuns(BothSides<ProgramTimer> timers, const BothSides<Sizing>& sizings,
           std::optional<double> users_s);

  // Adds memory_growth_bytes: the peak over that of a run a hundredth as long.
  results::Cell run(Side side, double share);

 private:
  TimedRun run_share(Side side, double share);
  void note_limit(Side side, const TimedRun& run, double min_time_s);
  bool raise_min_time(double wanted_s);
  bool is_too_short(Side side, const TimedRun& run) const;

  BothSides<ProgramTimer> timers_;
  BothSides<TimedRun> once_;
  bool is_adjustable_;
  double wanted_s_ = 0;  // The minimum time that should give kLongProcessS.
  double min_time_s_ = 0;
  BothSides<double> limits_s_{};  // The highest minimum that each side's runs show to be safe.
  double repetitions_ = 1;
};

// Scales down the memory growth of the side that did more iterations, so that faster code is not
// charged for doing more work. For the same reason, it drops peak_rss_bytes if both sides' memory
// is still growing.
void equalise_memory_growth(Pair& pair);

// For a benchmark that can't be run for one iteration: if NEW did more iterations than OLD, lowers
// its peak memory in proportion, though not below OLD's.
void excuse_extra_iterations(Pair& pair);

}  // namespace tare::gate
