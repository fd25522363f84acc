#include "workloads/support/off_cpu.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "runtime/base/clock.h"
#include "workloads/support/gap_log.h"

namespace tare {
namespace {

constexpr std::uint64_t kUsagePeriodNs = 1'000'000;

std::uint64_t excess_of(std::uint64_t amount, std::uint64_t over) noexcept {
  return amount - std::min(amount, over);
}

}  // namespace

// Reading a CPU clock can end the thread's time slice. The switches are read first, so that such a
// switch is counted with the gap that holds it.
ThreadUsage ThreadUsage::now() noexcept {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return {static_cast<std::uint64_t>(usage.ru_nvcsw), static_cast<std::uint64_t>(usage.ru_nivcsw),
          tare::process_cpu_ns(), tare::thread_cpu_ns(),
          static_cast<std::uint64_t>(usage.ru_minflt + usage.ru_majflt)};
}

std::uint64_t machine_part_ns(const ThreadUsage& before, const ThreadUsage& after,
                              std::uint64_t busy_ns) noexcept {
  if (after.voluntary_switches != before.voluntary_switches) return 0;
  const std::uint64_t own_ns = after.thread_cpu_ns - before.thread_cpu_ns;
  if (after.involuntary_switches == before.involuntary_switches) return excess_of(busy_ns, own_ns);
  return excess_of(busy_ns, std::max(own_ns, after.process_cpu_ns - before.process_cpu_ns));
}

OffCpu OffCpuMeter::end_gap(std::uint64_t now_ns, std::uint64_t gap_ns) noexcept {
  busy_ns_ += gap_ns;
  was_idle_ |= gap_ns == 0;
  const bool is_long = gap_ns > kLongestWorkNs;
  if (!is_long && now_ns - read_at_ns_ < kUsagePeriodNs) return {};
  const std::uint64_t passed_ns = now_ns - std::exchange(read_at_ns_, now_ns);
  const ThreadUsage before = std::exchange(usage_, ThreadUsage::now());
  const std::uint64_t busy_ns = std::exchange(busy_ns_, 0);
  const bool was_idle = std::exchange(was_idle_, false);
  if (!is_long) return {};

  OffCpu off{.machine_ns = std::min(machine_part_ns(before, usage_, busy_ns), gap_ns),
             .was_preempted = usage_.involuntary_switches != before.involuntary_switches,
             .faulted = usage_.page_faults != before.page_faults};
  // A thread that has been idle is taken to have slept then, and not in the gap.
  const bool slept = usage_.voluntary_switches != before.voluntary_switches;
  if (!slept || was_idle) {
    const std::uint64_t own_ns = usage_.thread_cpu_ns - before.thread_cpu_ns;
    off.other_ns = excess_of(slept ? busy_ns : passed_ns, own_ns + off.machine_ns);
  }
  return off;
}

}  // namespace tare
