// The two facts of a machine that have to be measured.
#pragma once

#include <cstdint>
#include <vector>

namespace tare::machine {

// The cost of clock_gettime(CLOCK_MONOTONIC): the mean in the fastest of a few short batches.
double measure_clock_cost_ns();

// The longest gap between two clock reads, with a thread on each CPU doing nothing else.
std::uint64_t measure_noise_max_ns(const std::vector<unsigned>& cpus, std::uint64_t window_ns);

}  // namespace tare::machine
