#include "runtime/base/memory.h"

#include <algorithm>
#include <fstream>

#include "runtime/base/units.h"

namespace tare {
namespace {

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* stat_prefix;
};
constexpr CgroupFiles kCgroupV1{"/sys/fs/cgroup/memory", "/memory.limit_in_bytes",
                                "/memory.usage_in_bytes", "total_"};
constexpr CgroupFiles kCgroupV2{"/sys/fs/cgroup", "/memory.max", "/memory.current", ""};

// The number that follows the word `key` in a file or, with no key, that starts it.
std::optional<std::uint64_t> number_in_file(const std::string& path, const std::string& key = "") {
  std::ifstream file(path);
  std::string word;
  while (word != key && file >> word) {
  }
  return file >> word ? parse_count(word) : std::nullopt;
}

std::optional<std::uint64_t> room_in_cgroup(const std::string& folder, const CgroupFiles& files) {
  // No limit is "max", or a number too large to parse.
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
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (getline(groups, id, ':') && getline(groups, controllers, ':') && getline(groups, path)) {
    const bool unified = controllers.empty();
    if (!unified && (',' + controllers + ',').find(",memory,") == std::string::npos) continue;
    const CgroupFiles& files = unified ? kCgroupV2 : kCgroupV1;
    const std::string mount = root + files.mount;
    // Every ancestor's limit binds. In a container, the mount itself may be all that is visible.
    for (path += '/'; path.find('/') != std::string::npos;) {
      path.erase(path.rfind('/'));
      const auto room = room_in_cgroup(mount + path, files);
      if (room && (!available || *room < *available)) available = room;
    }
  }
  return available;
}

}  // namespace tare
