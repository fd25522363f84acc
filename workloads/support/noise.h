// The gaps that the machine alone causes: the floor under any collector's stalls.
#pragma once

#include <cstdint>
#include <span>

#include "workloads/support/gap_log.h"

namespace tare {

// Waits for the process's other threads, such as a collector's, to go idle. False if they don't.
bool wait_until_idle();

// Keeps `busy_cpus` busy for `duration_ns`. A thread for each log spins all the while and records
// its gaps there. Further threads, as few as will do, make up any remainder by working part-time.
void measure_noise(std::span<GapLog> logs, std::uint64_t duration_ns, double busy_cpus);

}  // namespace tare
