// Sample /sys and /proc trees, laid out and filled as the kernel does on such machines.
#pragma once

#include <fstream>

#include "harness/counters/events/host.h"
#include "runtime/base/paths.h"

namespace tare::counters {

class SampleMachine {
 public:
  using Files = std::initializer_list<std::pair<const char*, const char*>>;

  const std::string& root() const { return folder_.path(); }
  Host host() const { return Host::read(root()); }

  void put(const std::string& path, const std::string& text) const {
    make_folders(folder_of(root() + path));
    std::ofstream(root() + path) << text << '\n';
  }

  void add_pmu(const std::string& name, unsigned type, Files files = {}) const {
    const std::string folder = "/sys/bus/event_source/devices/" + name + "/";
    put(folder + "type", std::to_string(type));
    for (const auto& [file, text] : files) put(folder + file, text);
  }

  void add_intel_core(const std::string& name, unsigned type, Files files = {}) const {
    add_pmu(name, type, files);
    add_pmu(name, type,
            {{"format/event", "config:0-7"},
             {"format/umask", "config:8-15"},
             {"format/inv", "config:23"},
             {"format/cmask", "config:24-31"},
             {"format/ldlat", "config1:0-15"},
             {"events/cache-misses", "event=0x2e,umask=0x41"},
             {"events/mem-loads", "event=0xcd,umask=0x1,ldlat=3"}});
  }

  void add_hybrid_cores() const {
    add_intel_core("cpu_core", 4, {{"cpus", "0-7"}, {"caps/pmu_name", "alderlake_hybrid"}});
    add_intel_core("cpu_atom", 10, {{"cpus", "8-15"}, {"caps/pmu_name", "alderlake_hybrid"}});
  }

  void add_amd_core() const {
    put("/proc/cpuinfo", "processor\t: 0\nvendor_id\t: AuthenticAMD");
    add_pmu("cpu", 4,
            {{"format/event", "config:0-7,32-35"},
             {"format/umask", "config:8-15"},
             {"events/cache-misses", "event=0x64,umask=0x09"}});
  }

 private:
  ScratchFolder folder_;
};

}  // namespace tare::counters
