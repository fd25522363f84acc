// The CPUs that a check may use, and budgets that suit their number.
#pragma once

#include <cstdint>

namespace tare::conformance::tracers {

// The index-th of the CPUs that the process could use at the first call. It counts round them, from
// one that the seed picks.
std::uint32_t cpu_at(std::uint32_t index);
// Moves this thread to the CPU, and keeps it there. For signal handlers too.
std::uint32_t pin_to(std::uint32_t cpu);
// Skips the check unless cpu_at(0) and cpu_at(1) differ.
void need_two_cpus();

// How many CPUs the process may use. A tracer may split its budget evenly among them.
std::uint32_t machine_cpus();
// Has room on each CPU for 2,000 events of 512 bytes. A check that must read every event back emits
// no more than that.
std::uint64_t roomy_budget();
// Like roomy_budget, and also has 64 KiB for each of 256 threads.
std::uint64_t many_threads_budget();
// Quick to overfill.
std::uint64_t tight_budget();

}  // namespace tare::conformance::tracers
