// Where a gate's processes run, and for how long they may.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/measure/planning/request.h"
#include "reports/model/results.h"
#include "reports/terminal/progress.h"
#include "runtime/base/function_ref.h"

namespace tare::gate {

// While it lives, no process that the runner starts outlasts it.
class Deadline {
 public:
  explicit Deadline(double max_time_s);
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline();

  double max_time_s() const { return max_time_s_; }
  double elapsed_s() const;
  // Puts the limit at that many seconds from the start.
  void move_to(double max_time_s);
  // Short of the limit by the time that it takes to end a process and write the answer.
  static double usable_s(double max_time_s);
  double left_s() const { return usable_s(max_time_s_) - elapsed_s(); }
  // Throws OutOfTime if none is left.
  void check() const;

 private:
  std::uint64_t start_ns_;
  double max_time_s_;
};

struct Venue {
  explicit Venue(double max_time_s) : deadline(max_time_s) {}

  // The CPUs of a virtual machine differ in speed from moment to moment, by what shares their
  // cores. So both runs of a pair begin on one: this process's own, which the kernel has just found
  // free.
  void choose_start_cpu();

  Deadline deadline;
  reports::Progress progress;
  std::vector<unsigned> cpus;  // Empty for all that tare may use.
  std::optional<unsigned> start_cpu;
  std::uint64_t seed = 1;
  std::optional<measure::ShardChoice> shard;
  double longest_process_s = 0;  // Of those that were timed, and succeeded.
};

// Tells a benchmark that hangs, which is invalid, from one that the deadline merely cut short. It
// judges by the runs of the same work that finished, on either side.
class Watchdog {
 public:
  struct Patience {
    double timeout_s = 0;
    bool is_users = false;  // Then a run gets all of it, however quick the others were.
    // Before any run has finished: how long one must have lasted when the deadline cuts it, to have
    // hung. Empty if there is no telling.
    std::optional<double> first_run_s;
    bool is_timed = true;  // False for listings and simulations.
  };

  Watchdog(Venue& venue, Patience patience) : venue_(&venue), patience_(patience) {}

  // `launch` takes a timeout in seconds. Throws OutOfTime.
  results::Cell run(FunctionRef<results::Cell(double)> launch);
  // Call it before runs that do more work than the earlier ones did.
  void forget_runs() { longest_s_.reset(); }

 private:
  Venue* venue_;
  Patience patience_;
  std::optional<double> longest_s_;
};

}  // namespace tare::gate
