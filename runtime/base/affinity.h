// The CPUs that threads may run on.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <span>
#include <vector>

namespace tare {

// The most that Linux can be built for. cpu_set_t has room for only 1,024.
inline constexpr unsigned kMostCpus = 8192;

// In rising order, and empty if the kernel won't say. 0 stands for the calling thread.
std::vector<unsigned> allowed_cpus(pid_t thread = 0);

// Each confines the calling thread, and returns whether it could. If not, errno has the cause. The
// first two are safe in a signal handler.
bool pin_to_cpus(std::span<const unsigned> cpus) noexcept;
inline bool pin_to_cpu(unsigned cpu) noexcept { return pin_to_cpus({&cpu, 1}); }
// `index` counts among the CPUs that the process's first thread may use, and wraps around.
bool pin_to_nth_cpu(std::size_t index);

}  // namespace tare
