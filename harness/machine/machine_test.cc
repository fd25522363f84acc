#include "harness/machine/machine.h"

#include <gtest/gtest.h>

#include "harness/counters/events/testing.h"
#include "harness/machine/cpu_model.h"
#include "harness/machine/lacks.h"

namespace tare::machine {
namespace {

CpuidLeaf bare_intel_cpu(std::uint32_t leaf) {
  if (leaf == 0xa) return {.eax = 0x0730'0404, .edx = 0x603};
  return {.eax = leaf == 1 ? 0x506e3U : 0};
}

CpuidLeaf amd_cpu_under_kvm(std::uint32_t leaf) {
  if (leaf == 0x4000'0000) return {.ebx = 0x4b4d564b, .ecx = 0x564b4d56, .edx = 0x4d};
  return {.ecx = leaf == 1 ? 1U << 31 : leaf == 0x8000'0001 ? 1U << 23 : 0};
}

class Examined : public testing::Test, public counters::SampleMachine {
 protected:
  void examine(Cpuid cpuid) {
    const MachineQuery query{
        usable_cpus({}), {{"tracer", "quill", "install it"}}, 1000, root(), cpuid};
    facts = describe_machine(query);
    lacks = find_lacks(query, facts);
  }
  results::Value fact(const char* name) const {
    const auto* found = results::find(facts, name);
    return found != nullptr ? found->value : "left out";
  }
  std::string fix(const char* name) const {
    const Lack* found = results::find(lacks, name);
    return found != nullptr ? found->fix : "no lack";
  }

  Facts facts;
  std::vector<Lack> lacks;
};

using results::Value;

TEST_F(Examined, AHybridDesktop) {
  add_hybrid_cores();
  add_pmu("software", 1);
  put("/proc/sys/kernel/perf_event_paranoid", "-1");
  put("/sys/devices/system/cpu/smt/active", "1");
  put("/sys/devices/system/cpu/cpu" + std::to_string(usable_cpus({})[0]) +
          "/cpufreq/scaling_governor",
      "powersave");
  examine(bare_intel_cpu);
  EXPECT_EQ(fact("event_sources"), Value("software (1), cpu_core (4), cpu_atom (10)"));
  EXPECT_EQ(fact("pmu_model"), Value("alderlake_hybrid cpu_core on CPUs 0-7, "
                                     "alderlake_hybrid cpu_atom on CPUs 8-15"));
  EXPECT_EQ(fact("pmu_general_counters"), Value(4.0));
  EXPECT_EQ(fact("pmu_fixed_counters"), Value(3.0));
  EXPECT_EQ(fact("pmu_counter_bits"), Value(48.0));
  EXPECT_EQ(fact("perf_event_paranoid"), Value(-1.0));
  EXPECT_EQ(fact("virtualisation"), Value("none"));
  EXPECT_EQ(fix("pmu"), "no lack");
  EXPECT_EQ(fix("governor"), "sudo cpupower frequency-set --governor performance");
  EXPECT_NE(fix("smt"), "no lack");
  EXPECT_EQ(fix("quill"), "install it");
}

TEST_F(Examined, AGuestHasCountersOnlyIfItsKernelHasAPmu) {
  put("/proc/cpuinfo", "vendor_id\t: AuthenticAMD");
  put("/.dockerenv", "");
  examine(amd_cpu_under_kvm);
  EXPECT_EQ(fact("virtualisation"), Value("KVM, container"));
  EXPECT_EQ(fact("pmu_general_counters"), Value("left out"));
  EXPECT_TRUE(fix("pmu").starts_with("pass --simulate"));
  EXPECT_EQ(fix("governor"), "no lack");
  add_amd_core();
  examine(amd_cpu_under_kvm);
  EXPECT_EQ(fact("pmu_general_counters"), Value(6.0));
}

TEST_F(Examined, AnArmContainerWithAQuota) {
  put("/proc/cpuinfo", "processor\t: " + std::to_string(usable_cpus({})[0]) +
                           "\nBogoMIPS\t: 50.00\nCPU implementer\t: 0x41\nCPU part\t: 0xd49");
  put("/sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never");
  put("/proc/self/cgroup", "0::/");
  put("/proc/self/mountinfo", "1 0 0:1 / /sys/fs/cgroup ro - cgroup2 cgroup2 rw");
  put("/sys/fs/cgroup/cpu.max", "50000 100000");
  put("/sys/fs/cgroup/memory.max", "1073741824");
  examine([](std::uint32_t) { return CpuidLeaf{}; });
  EXPECT_EQ(fact("cpu_model"), Value("Arm Neoverse N2"));
  EXPECT_EQ(fact("huge_pages"), Value("madvise"));
  EXPECT_EQ(fact("cpu_quota"), Value(0.5));
  EXPECT_EQ(fact("memory_limit_bytes"), Value(1073741824.0));
  EXPECT_TRUE(fix("cpu_quota").starts_with("raise the quota"));
}

TEST(CpuModel, IsOfTheChosenCpus) {
  const std::string mixed =
      "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd05\n\n"
      "processor\t: 1\nCPU implementer\t: 0x41\nCPU part\t: 0xd0b\n";
  EXPECT_EQ(cpu_model_in(mixed, {1}), "Arm Cortex-A76");
  EXPECT_EQ(cpu_model_in(mixed, {0, 1}), "Arm implementer 0x41 part 0xd05 and Arm Cortex-A76");
  EXPECT_EQ(cpu_model_in("processor\t: 0\nmodel\t\t: 1\nmodel name\t: X: 9\n", {0}), "X: 9");
}

}  // namespace
}  // namespace tare::machine
