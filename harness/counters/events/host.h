// The kernel's event sources, which it calls PMUs whether or not they are hardware.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/strings.h"

namespace tare::counters {

struct Pmu {
  std::string name;
  std::string folder;
  std::uint32_t type = 0;
  bool is_core = false;
  std::string core_cpus;  // Which CPUs a core PMU serves; empty for all.
  // Where to read a PMU that can only count the whole system: one CPU of each socket, say.
  std::vector<unsigned> system_cpus;

  // The events that sysfs lists for it.
  Strings events() const;
  bool serves(unsigned cpu) const;  // Of a core PMU.
};

struct Host {
  std::string root;     // Put before /sys and /proc, so that tests can supply a sample tree.
  std::string program;  // What `self` means in a name. If empty, its symbols aren't looked up.
  std::vector<Pmu> pmus;
  std::vector<unsigned> allowed_cpus;  // This process's affinity mask; empty if it is unknown.

  static Host read(std::string root = {}, std::string program = "/proc/self/exe");

  const Pmu* find(std::string_view name) const;
  // The core PMUs: more than one on a hybrid CPU, and none in most virtual machines.
  std::vector<const Pmu*> cores() const;
  // The core PMUs that serve an allowed CPU, or all of them if none does.
  std::vector<const Pmu*> usable_cores() const;
  bool is_amd() const;
  bool is_in_container() const;
  std::optional<int> paranoid_level() const;  // kernel.perf_event_paranoid.
  // The folder of tracepoints; empty unless it is mounted and this user may read it.
  std::string tracepoints_folder() const;
};

inline constexpr const char* kNoPmu = "no hardware PMU: try --simulate";
inline constexpr const char* kTracefsFix =
    "as root, mount -t tracefs nodev /sys/kernel/tracing, and run tare as a user who may read it";

}  // namespace tare::counters
