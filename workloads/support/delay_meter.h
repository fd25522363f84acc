// Tells what held a worker up between two of its clock reads, from the collector's probes and from
// what the kernel has counted for the thread.
#pragma once

#include <cstdint>

#include "runtime/probes/probes.h"
#include "workloads/support/delay_log.h"
#include "workloads/support/off_cpu.h"

namespace tare {

// While one lives, the probes of pauses, assists, sweeps and stalls are timed for DelayMeter.
class DelayProbes {
 public:
  DelayProbes();

 private:
  ProbeAttachment attachment_;
};

// For one thread, which calls one of these at every clock read.
class DelayMeter {
 public:
  // The thread has had work to do since `start_ns`.
  void end_gap(std::uint64_t start_ns, std::uint64_t now_ns, const OffCpu& off_cpu,
               DelayLog& log) noexcept;
  // The thread was idle, and work fell due at `due_ns`, or just now if that is 0.
  void end_rest(std::uint64_t due_ns, std::uint64_t now_ns, DelayLog& log) noexcept;

 private:
  // Both say what has happened since their last call.
  double take_paused_ns(std::uint64_t now_ns) noexcept;
  bool take_timer_interrupt() noexcept;

  std::uint64_t read_ns_ = 0;
  std::uint64_t paused_ns_ = 0;
  std::uint64_t coarse_ns_ = 0;
};

}  // namespace tare
