#pragma once

#include <string>
#include <vector>

namespace tare::machine {

// The model of those CPUs, from the text of /proc/cpuinfo; empty if it doesn't say. Where their
// cores are of several kinds, as on Arm's big.LITTLE, it lists each.
std::string cpu_model_in(const std::string& cpuinfo, const std::vector<unsigned>& cpus);

}  // namespace tare::machine
