#include "harness/conformance/tracers/cpus.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <vector>

#include "harness/conformance/check.h"
#include "runtime/base/affinity.h"
#include "runtime/base/units.h"

namespace tare::conformance::tracers {

namespace {

const std::vector<unsigned>& cpus_at_first_call() {
  static const std::vector<unsigned> usable = allowed_cpus(getpid());
  return usable;
}

}  // namespace

std::uint32_t cpu_at(std::uint32_t index) {
  const std::vector<unsigned>& usable = cpus_at_first_call();
  if (usable.empty()) skip("the usable CPUs are unknown");
  return usable[(seed() % usable.size() + index) % usable.size()];
}

std::uint32_t pin_to(std::uint32_t cpu) {
  if (!pin_to_cpu(cpu)) {
    skip(fmt::format("a thread cannot be kept on CPU {}: {}", cpu, std::strerror(errno)));
  }
  return cpu;
}

void need_two_cpus() {
  if (cpu_at(0) == cpu_at(1)) skip("it needs two CPUs, and this process may use only one");
}

std::uint32_t machine_cpus() {
  return static_cast<std::uint32_t>(std::max<std::size_t>(cpus_at_first_call().size(), 1));
}

std::uint64_t roomy_budget() { return std::bit_ceil(std::max(machine_cpus(), 2U)) * kMiB; }

std::uint64_t many_threads_budget() { return std::max(16 * kMiB, roomy_budget()); }

std::uint64_t tight_budget() { return std::bit_ceil(std::max(machine_cpus(), 8U)) * 32 * kKiB; }

}  // namespace tare::conformance::tracers
