// How much of a gap between a worker's clock reads was the machine's doing.
//
// The time that a thread was off its CPU is the time that passed, less the CPU time that it got.
// Why it was off shows in its context switches:
//
//   none          The hypervisor or an interrupt took the CPU, so the time is the machine's.
//   voluntary     It waited, for a pause to end or for a lock, so the time is the subject's.
//   involuntary   Another thread took the CPU. That may have been one of the subject's, so only the
//                 time beyond what those used is the machine's.
//
// Any doubt counts against the subject.
#pragma once

#include <cstdint>

namespace tare {

// What the kernel has counted for the calling thread.
struct ThreadUsage {
  std::uint64_t voluntary_switches = 0;
  std::uint64_t involuntary_switches = 0;
  std::uint64_t process_cpu_ns = 0;
  std::uint64_t thread_cpu_ns = 0;
  std::uint64_t page_faults = 0;

  // Three system calls.
  static ThreadUsage now() noexcept;
};

// The machine's part of `busy_ns`, for which the thread had work to do between the two readings.
std::uint64_t machine_part_ns(const ThreadUsage& before, const ThreadUsage& after,
                              std::uint64_t busy_ns) noexcept;

// What the kernel's counts say about one long gap.
struct OffCpu {
  std::uint64_t machine_ns = 0;
  // Further time off the CPU that the thread didn't ask for, but that may be the subject's doing.
  std::uint64_t other_ns = 0;
  bool was_preempted = false;
  bool faulted = false;
};

// For one thread. It reads the usage after each long gap, and otherwise once a millisecond.
class OffCpuMeter {
 public:
  // Call it at every clock read, with the gap that the read ends, or 0 if the thread was idle.
  OffCpu end_gap(std::uint64_t now_ns, std::uint64_t gap_ns) noexcept;

 private:
  ThreadUsage usage_;
  std::uint64_t read_at_ns_ = 0;
  // Since then.
  std::uint64_t busy_ns_ = 0;
  bool was_idle_ = false;
};

}  // namespace tare
