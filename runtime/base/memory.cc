#include "runtime/base/memory.h"

#include <algorithm>

#include "runtime/base/cgroup.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/units.h"

namespace tare {
namespace {

struct CgroupFiles {
  const char* limit;
  const char* usage;
  const char* stat_prefix;
};
constexpr CgroupFiles kCgroupFiles[] = {
    {"/memory.limit_in_bytes", "/memory.usage_in_bytes", "total_"},
    {"/memory.max", "/memory.current", ""},
    {"/memory.high", "/memory.current", ""}};

std::optional<std::uint64_t> room_in_cgroup(const std::string& folder, const CgroupFiles& files) {
  const auto limit = number_in_file(folder + files.limit);
  if (!limit) return std::nullopt;
  std::uint64_t used = number_in_file(folder + files.usage).value_or(0);
  // Usage includes the page cache, which the kernel gives back under pressure.
  for (const char* cache : {"active_file", "inactive_file"}) {
    const std::string key = std::string(files.stat_prefix) + cache;
    used -= std::min(used, number_in_file(folder + "/memory.stat", key).value_or(0));
  }
  return *limit - std::min(*limit, used);
}

}  // namespace

std::optional<std::uint64_t> available_memory_bytes(const std::string& root) {
  std::optional<std::uint64_t> available = number_in_file(root + "/proc/meminfo", "MemAvailable:");
  if (available) *available *= kKiB;
  for (const std::string& folder : cgroup_folders("memory", root)) {
    for (const CgroupFiles& files : kCgroupFiles) {
      const auto room = room_in_cgroup(folder, files);
      if (room && (!available || *room < *available)) available = room;
    }
  }
  return available;
}

}  // namespace tare
