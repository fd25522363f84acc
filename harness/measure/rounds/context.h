// Where a command's processes run, and for how long they may.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <vector>

#include "harness/measure/planning/request.h"
#include "harness/measure/repetition/repetition.h"
#include "reports/model/results.h"
#include "reports/terminal/progress.h"
#include "runtime/base/function_ref.h"

namespace tare::measure {

// The time for the whole command ran out.
class OutOfTime : public std::exception {
 public:
  const char* what() const noexcept override { return "the time ran out"; }
};

// A command's time limit. While this object exists, every launched process is killed at the limit.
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
  // The limit, less the time needed to end a process and write the result.
  static double usable_s(double max_time_s);
  double left_s() const { return usable_s(max_time_s_) - elapsed_s(); }
  // Throws OutOfTime if no time is left.
  void check() const;

 private:
  std::uint64_t start_ns_;
  double max_time_s_;
};

struct RunContext {
  explicit RunContext(double max_time_s) : deadline(max_time_s) {}

  // A virtual machine's CPUs vary in speed with whatever shares their cores, so the processes that
  // are compared start on the same CPU. This chooses the CPU that tare is on, which the kernel has
  // just found free.
  void choose_start_cpu();
  // Starts processes on those CPUs, and keeps the progress moving.
  Launcher launcher();
  // To be called each second while a process runs.
  void tick();

  Deadline deadline;
  reports::Progress progress;
  std::vector<unsigned> cpus;  // Empty for all that tare may use.
  std::optional<unsigned> start_cpu;
  std::uint64_t seed = 1;
  std::optional<ShardChoice> shard;
  double longest_process_s = 0;   // Of those that were timed, and succeeded.
  std::function<void()> on_tick;  // Optional.
  Setups setups;
};

// Distinguishes a hung benchmark, which is invalid, from one that the deadline cut short. It
// compares with the finished runs of the same work, on either side.
class Watchdog {
 public:
  struct Patience {
    double timeout_s = 0;
    bool is_users = false;  // The user set the timeout, so it is never shortened.
    // If the deadline cuts the very first run short, the run counts as hung after this long. Empty
    // if it never does.
    std::optional<double> first_run_s;
    bool is_timed = true;  // False for listings and simulations.
  };

  Watchdog(RunContext& context, Patience patience) : context_(&context), patience_(patience) {}

  // `launch` takes a timeout in seconds. Throws OutOfTime.
  results::Cell run(FunctionRef<results::Cell(double)> launch);
  // Call it before runs that do more work than the earlier ones did.
  void forget_runs() { longest_s_.reset(); }

 private:
  RunContext* context_;
  Patience patience_;
  std::optional<double> longest_s_;
};

}  // namespace tare::measure
