#include "runtime/base/affinity.h"

#include <sched.h>
#include <unistd.h>

#include <array>

namespace tare {
namespace {

// The kernel refuses a mask with fewer bits than there are possible CPUs.
using CpuMask = std::array<cpu_set_t, kMostCpus / CPU_SETSIZE>;

}  // namespace

std::vector<unsigned> allowed_cpus(pid_t thread) {
  CpuMask mask{};
  if (sched_getaffinity(thread, sizeof mask, mask.data()) != 0) return {};
  const auto count = static_cast<std::size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpus.size() < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

bool pin_to_cpus(std::span<const unsigned> cpus) noexcept {
  CpuMask mask{};
  for (const unsigned cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  return sched_setaffinity(0, sizeof mask, mask.data()) == 0;
}

bool pin_to_nth_cpu(std::size_t index) {
  const std::vector<unsigned> cpus = allowed_cpus(getpid());
  return !cpus.empty() && pin_to_cpu(cpus[index % cpus.size()]);
}

}  // namespace tare
