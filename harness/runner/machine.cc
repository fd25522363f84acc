#include "harness/runner/machine.h"

#include <fmt/core.h>
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>

#include "harness/runner/request.h"
#include "harness/runner/text.h"
#include "runtime/base/files.h"
#include "runtime/base/units.h"

namespace tare::runner {
namespace {

// Empty where this kernel or container has no such file.
std::string kernel_file(const std::string& path) {
  try {
    return std::string(trim(read_file(path, 16 * kMiB)));
  } catch (const UsageError&) {
    return {};
  }
}

// The value on the first line of the form "KEY VALUE" or "KEY: VALUE".
std::string field_of(const std::string& text, std::string_view key) {
  for (const std::string& line : split(text, '\n')) {
    if (!line.starts_with(key) || line.find_first_of(" \t:", key.size()) != key.size()) continue;
    const std::size_t value = line.find_first_not_of(" \t:", key.size());
    return value == std::string::npos ? "" : line.substr(value);
  }
  return {};
}

// /proc/meminfo writes kB for KiB.
std::optional<std::uint64_t> meminfo_bytes(const std::string& root, std::string_view key) {
  const auto kib = parse_count(split(field_of(kernel_file(root + "/proc/meminfo"), key), ' ')[0]);
  return kib ? std::optional(*kib * kKiB) : std::nullopt;
}

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* stat_prefix;
};
constexpr CgroupFiles kCgroupV1{"/sys/fs/cgroup/memory", "/memory.limit_in_bytes",
                                "/memory.usage_in_bytes", "total_"};
constexpr CgroupFiles kCgroupV2{"/sys/fs/cgroup", "/memory.max", "/memory.current", ""};

std::optional<std::uint64_t> room_in_cgroup(const std::string& folder, const CgroupFiles& files) {
  // No limit is "max", or a number too large to parse.
  const auto limit = parse_count(kernel_file(folder + files.limit));
  if (!limit) return std::nullopt;
  std::uint64_t used = parse_count(kernel_file(folder + files.usage)).value_or(0);
  // Usage includes the page cache, which the kernel gives back under pressure.
  const std::string stat = kernel_file(folder + "/memory.stat");
  for (const char* cache : {"active_file", "inactive_file"}) {
    used -= std::min(
        used, parse_count(field_of(stat, std::string(files.stat_prefix) + cache)).value_or(0));
  }
  return *limit - std::min(*limit, used);
}

}  // namespace

std::vector<unsigned> usable_cpus(const std::vector<unsigned>& chosen) {
  cpu_set_t set{};
  sched_getaffinity(0, sizeof set, &set);
  std::vector<unsigned> allowed;
  for (unsigned cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) allowed.push_back(cpu);
  }
  for (const unsigned cpu : chosen) {
    if (CPU_ISSET(cpu, &set)) continue;
    throw UsageError(fmt::format("--cpus names CPU {}, which tare may not use here", cpu),
                     "choose from: " + format_cpu_list(allowed));
  }
  return chosen.empty() ? allowed : chosen;
}

std::vector<results::Named<results::Value>> describe_machine(const std::vector<unsigned>& cpus) {
  utsname system{};
  uname(&system);
  const std::string model = field_of(kernel_file("/proc/cpuinfo"), "model name");
  std::vector<results::Named<results::Value>> facts;
  if (!model.empty()) facts.push_back({"cpu_model", model});
  facts.push_back({"architecture", system.machine});
  facts.push_back({"cpu_count", static_cast<double>(cpus.size())});
  facts.push_back({"cpus", format_cpu_list(cpus)});
  if (const auto total = meminfo_bytes("", "MemTotal")) {
    facts.push_back({"memory_bytes", static_cast<double>(*total)});
  }
  facts.push_back({"kernel", fmt::format("{} {}", system.sysname, system.release)});
  for (unsigned index = 0; !cpus.empty(); ++index) {
    const auto cache = fmt::format("/sys/devices/system/cpu/cpu{}/cache/index{}/", cpus[0], index);
    const auto bytes = parse_bytes(kernel_file(cache + "size"));
    if (!bytes) break;
    const std::string type = kernel_file(cache + "type");
    const char* side = type == "Data" ? "d" : type == "Instruction" ? "i" : "";
    const std::string name = fmt::format("l{}{}_cache_bytes", kernel_file(cache + "level"), side);
    if (results::find(facts, name) == nullptr) facts.push_back({name, static_cast<double>(*bytes)});
  }
  return facts;
}

std::optional<std::uint64_t> available_memory_bytes(const std::string& root) {
  std::optional<std::uint64_t> available = meminfo_bytes(root, "MemAvailable");
  for (const std::string& line : split(kernel_file(root + "/proc/self/cgroup"), '\n')) {
    const Words fields = split(line, ':');  // ID:CONTROLLERS:PATH
    if (fields.size() < 3) continue;
    if (!fields[1].empty() && !contains(split(fields[1], ','), "memory")) continue;
    const CgroupFiles& files = fields[1].empty() ? kCgroupV2 : kCgroupV1;
    // Every ancestor's limit binds. In a container, the mount itself may be all that is visible.
    for (std::string path = line.substr(line.find(':', fields[0].size() + 1) + 1) + "/";
         path.find('/') != std::string::npos;) {
      path.erase(path.rfind('/'));
      const auto room = room_in_cgroup(fmt::format("{}{}{}", root, files.mount, path), files);
      if (room && (!available || *room < *available)) available = room;
    }
  }
  return available;
}

}  // namespace tare::runner
