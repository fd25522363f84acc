#include "harness/machine/cpuid.h"

#include <array>
#include <cstring>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace tare::machine {
namespace {

constexpr std::uint32_t kHypervisorLeaf = 0x4000'0000;

constexpr unsigned bit_field(std::uint32_t word, unsigned lowest, unsigned bits) {
  return word >> lowest & ((1U << bits) - 1);
}

}  // namespace

CpuidLeaf real_cpuid([[maybe_unused]] std::uint32_t leaf) {
  CpuidLeaf out;
#ifdef __x86_64__
  if (leaf == kHypervisorLeaf) {
    __cpuid(leaf, out.eax, out.ebx, out.ecx, out.edx);  // It lies beyond the highest leaf.
  } else {
    __get_cpuid_count(leaf, 0, &out.eax, &out.ebx, &out.ecx, &out.edx);
  }
#endif
  return out;
}

// As the kernel's intel_pmu_init and amd_core_pmu_init work it out.
std::optional<PmuShape> pmu_shape(Cpuid cpuid, bool is_amd) {
  if (is_amd) {
    const bool has_core_extensions = bit_field(cpuid(0x8000'0001).ecx, 23, 1) != 0;
    const CpuidLeaf version_2 = cpuid(0x8000'0022);
    const unsigned counters = bit_field(version_2.eax, 0, 1) != 0 ? bit_field(version_2.ebx, 0, 4)
                              : has_core_extensions               ? 6
                                                                  : 4;
    return PmuShape{counters, 0, 48};
  }
  const CpuidLeaf leaf = cpuid(0xa);
  const unsigned version = bit_field(leaf.eax, 0, 8);
  if (version == 0) return std::nullopt;
  return PmuShape{bit_field(leaf.eax, 8, 8), version > 1 ? bit_field(leaf.edx, 0, 5) : 0,
                  bit_field(leaf.eax, 16, 8)};
}

std::string hypervisor_name(Cpuid cpuid) {
  if (bit_field(cpuid(1).ecx, 31, 1) == 0) return {};
  const CpuidLeaf leaf = cpuid(kHypervisorLeaf);
  const std::array<std::uint32_t, 4> words{leaf.ebx, leaf.ecx, leaf.edx, 0};
  std::array<char, sizeof words> letters{};
  std::memcpy(letters.data(), words.data(), sizeof words);
  const std::string signature = letters.data();
  for (const auto& [start, name] :
       {std::pair{"KVM", "KVM"}, std::pair{"Microsoft", "Hyper-V"}, std::pair{"VMware", "VMware"},
        std::pair{"Xen", "Xen"}, std::pair{"TCG", "QEMU"}, std::pair{"VBox", "VirtualBox"}}) {
    if (signature.starts_with(start)) return name;
  }
  return signature.empty() ? "an unnamed hypervisor" : signature;
}

}  // namespace tare::machine
