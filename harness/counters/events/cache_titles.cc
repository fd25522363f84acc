// What the kernel's drivers count for the generic cache events, which differs from CPU to CPU.
// From the tables of Linux 6.12: arch/x86/events/{intel,amd}/core.c and drivers/perf/arm_pmuv3.c.
// A PMU that those tables lack gets a title with its own name in it, which matches no other PMU's.
#include <linux/perf_event.h>

#include "harness/counters/events/encoders.h"
#include "runtime/base/kernel_files.h"

namespace tare::counters {
namespace {

constexpr std::uint64_t kL1dReadMisses = PERF_COUNT_HW_CACHE_L1D |
                                         PERF_COUNT_HW_CACHE_OP_READ << 8 |
                                         PERF_COUNT_HW_CACHE_RESULT_MISS << 16;

// Intel's PMUs give their model in sysfs, and Arm's are named after it.
std::string pmu_model(const Pmu& core) {
  const std::string model = kernel_text(core.folder + "/caps/pmu_name");
  return model.empty() ? core.name : model;
}

std::string cache_misses_terms(const Pmu& core) {
  return kernel_text(core.folder + "/events/cache-misses");
}

std::string title_of_cache_misses(const Pmu& core, const Host& host) {
  if (host.is_amd()) return "L2 misses";
  if (core.name.starts_with("armv")) return "L1d refills";
  // LONGEST_LAT_CACHE.MISS.
  if (cache_misses_terms(core) == "event=0x2e,umask=0x41") return "last-level misses";
  return "cache misses on " + pmu_model(core);
}

std::string title_of_l1d_misses(const Pmu& core, const Host& host) {
  struct Family {
    const char* title;
    Strings models;  // How their names begin.
  };
  static const Family kFamilies[] = {
      // L1D.REPLACEMENT: lines brought in by loads, stores and prefetches.
      {"L1d replacements",
       {"nehalem", "westmere", "sandybridge", "ivybridge", "haswell", "broadwell", "skylake",
        "icelake"}},
      // L2_RQSTS.ALL_DEMAND_DATA_RD, which leaves out stores.
      {"L1d demand load misses",
       {"sapphire_rapids", "granite_rapids", "alderlake", "meteorlake", "lunarlake"}},
      // L1D_CACHE_REFILL_RD.
      {"L1d load refills",
       {"armv8_cortex_a57", "armv8_cortex_a72", "armv8_cavium_thunder", "armv8_brcm_vulcan"}},
      // L1D_CACHE_REFILL, of loads and stores.
      {"L1d refills", {"armv8_", "armv9_"}}};
  // AMD Zen, recognised by the code of its cache-misses event, counts the requests for data that
  // reach L2.
  if (host.is_amd() && cache_misses_terms(core) == "event=0x64,umask=0x09") {
    return "L1d requests to L2";
  }
  const std::string model = pmu_model(core);
  for (const Family& family : kFamilies) {
    for (const std::string& start : family.models) {
      if (model.starts_with(start)) return family.title;
    }
  }
  return "L1d misses on " + model;
}

}  // namespace

std::string cache_event_title(const Pmu& core, const KernelEvent& event, const Host& host) {
  if (event.type == PERF_TYPE_HARDWARE && event.config == PERF_COUNT_HW_CACHE_MISSES) {
    return title_of_cache_misses(core, host);
  }
  if (event.type == PERF_TYPE_HW_CACHE && event.config == kL1dReadMisses) {
    return title_of_l1d_misses(core, host);
  }
  return {};
}

}  // namespace tare::counters
