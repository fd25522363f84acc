// The gaps that the machine alone causes: the floor under any collector's stalls.
#pragma once

#include <cstdint>
#include <span>

#include "workloads/support/gap_log.h"

namespace tare {

// Waits for the process's other threads, such as a collector's, to go idle. False if they don't.
bool wait_until_idle();

// Keeps `busy_cpus` CPUs busy for `duration_ns`. One thread for each log spins throughout and
// records its gaps there. As few further threads as possible make up any remainder by working
// part-time.
void measure_noise(std::span<GapLog> logs, std::uint64_t duration_ns, double busy_cpus);

}  // namespace tare
