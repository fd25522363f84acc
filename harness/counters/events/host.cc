#include "harness/counters/events/host.h"

#include <algorithm>
#include <fstream>
#include <tuple>

#include "runtime/base/cpu_list.h"
#include "runtime/base/integers.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/paths.h"

namespace tare::counters {

Strings Pmu::events() const {
  Strings names = folder_entries(folder + "/events");
  std::erase_if(names, [](const std::string& file) {
    return file.ends_with(".scale") || file.ends_with(".unit") || file.ends_with(".per-pkg") ||
           file.ends_with(".snapshot");
  });
  return names;
}

bool Pmu::serves(unsigned cpu) const {
  const std::vector<unsigned> cpus = parse_ranges(core_cpus);
  return cpus.empty() || std::find(cpus.begin(), cpus.end(), cpu) != cpus.end();
}

Host Host::read(std::string root, std::string program) {
  Host host{std::move(root), std::move(program)};
  const std::string devices = host.root + "/sys/bus/event_source/devices/";
  for (const std::string& name : folder_entries(devices)) {
    Pmu pmu{name, devices + name};
    const auto type = number_in_file(pmu.folder + "/type");
    if (!type) continue;
    pmu.type = static_cast<std::uint32_t>(*type);
    // A core PMU is named "cpu", or else lists the CPUs that it serves, as on Arm and hybrid CPUs.
    pmu.core_cpus = kernel_text(pmu.folder + "/cpus");
    pmu.is_core = name == "cpu" || !pmu.core_cpus.empty();
    if (!pmu.is_core) {
      pmu.system_cpus = parse_ranges(kernel_text(pmu.folder + "/cpumask"));
    }
    host.pmus.push_back(std::move(pmu));
  }
  std::ranges::sort(host.pmus, {}, [](const Pmu& pmu) { return std::tie(pmu.type, pmu.name); });
  for (const std::string& line : pieces_of(kernel_text(host.root + "/proc/self/status"), '\n')) {
    constexpr std::string_view kKey = "Cpus_allowed_list:";
    if (!line.starts_with(kKey)) continue;
    host.allowed_cpus = parse_ranges(trim(line.substr(kKey.size())));
  }
  return host;
}

const Pmu* Host::find(std::string_view name) const {
  const auto found = std::ranges::find(pmus, name, &Pmu::name);
  return found != pmus.end() ? &*found : nullptr;
}

std::vector<const Pmu*> Host::cores() const {
  std::vector<const Pmu*> found;
  for (const Pmu& pmu : pmus) {
    if (pmu.is_core) found.push_back(&pmu);
  }
  return found;
}

std::vector<const Pmu*> Host::usable_cores() const {
  std::vector<const Pmu*> usable = cores();
  std::erase_if(usable, [&](const Pmu* core) {
    return std::none_of(allowed_cpus.begin(), allowed_cpus.end(),
                        [&](unsigned cpu) { return core->serves(cpu); });
  });
  return usable.empty() ? cores() : usable;
}

bool Host::is_amd() const {
  std::ifstream cpus(root + "/proc/cpuinfo");  // Slow to read whole, on a machine with many CPUs.
  for (std::string line; std::getline(cpus, line);) {
    if (!line.starts_with("vendor_id")) continue;
    return line.ends_with("AuthenticAMD") || line.ends_with("HygonGenuine");
  }
  return false;
}

bool Host::is_in_container() const {
  // Files that Docker, Podman and Kubernetes put in their containers.
  for (const char* mark : {"/.dockerenv", "/run/.containerenv", "/run/secrets/kubernetes.io"}) {
    if (path_exists(root + mark)) return true;
  }
  return false;
}

std::optional<int> Host::paranoid_level() const {
  return parse_integer<int>(kernel_text(root + "/proc/sys/kernel/perf_event_paranoid"));
}

std::string Host::tracepoints_folder() const {
  for (const char* path : {"/sys/kernel/tracing/events", "/sys/kernel/debug/tracing/events"}) {
    if (!folder_entries(root + path).empty()) return root + path;
  }
  return {};
}

}  // namespace tare::counters
