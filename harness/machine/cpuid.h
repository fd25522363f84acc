// What an x86 processor says of itself.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tare::machine {

struct CpuidLeaf {
  std::uint32_t eax = 0;
  std::uint32_t ebx = 0;
  std::uint32_t ecx = 0;
  std::uint32_t edx = 0;
};

// Zeros for a leaf that the processor lacks.
using Cpuid = CpuidLeaf (*)(std::uint32_t leaf);
// Gives all zeros on any processor other than x86.
CpuidLeaf real_cpuid(std::uint32_t leaf);

struct PmuShape {
  unsigned general_counters = 0;
  unsigned fixed_counters = 0;
  unsigned width_bits = 0;
};

// Ask only if the kernel has a core PMU: an AMD guest can't tell that it has none.
std::optional<PmuShape> pmu_shape(Cpuid cpuid, bool is_amd);

// Such as "KVM"; empty if there is no hypervisor.
std::string hypervisor_name(Cpuid cpuid);

}  // namespace tare::machine
