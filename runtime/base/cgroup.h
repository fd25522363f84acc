// The limits that control groups, version 1 or 2, put on this process. A container is one such
// group. The limits of every enclosing group bind too, so each function takes the tightest.
//
// Each call reads files, so keep it off fast paths. `root` is put before every path, so that tests
// can supply a sample tree.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tare {

// The machine's memory or the cgroup's limit, whichever is less.
std::uint64_t usable_memory_bytes(const std::string& root = "");

// How many threads can be busy at once without being throttled: the CPUs that the calling thread
// may run on, or the CPU quota rounded down, whichever is less. It is at least 1.
unsigned usable_cpu_count(const std::string& root = "");

// Each is empty if there is no limit. The quota is in CPUs: 1.5 is 150 ms in every 100 ms.
std::optional<std::uint64_t> cgroup_memory_limit_bytes(const std::string& root = "");
std::optional<double> cgroup_cpu_quota(const std::string& root = "");

// How often and for how long the kernel has stopped the enclosing groups for using up their CPU
// quotas, since they were made. Subtract two readings to learn about the time between them.
struct Throttling {
  std::uint64_t periods = 0;
  std::uint64_t ns = 0;  // Summed over the CPUs.
};
Throttling cgroup_throttling(const std::string& root = "");

// The folders of this process's groups for a controller such as "cpu" or "memory": its own group
// first, then each ancestor that is visible.
std::vector<std::string> cgroup_folders(std::string_view controller, const std::string& root = "");

}  // namespace tare
