#include "runtime/base/cgroup.h"

#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "runtime/base/affinity.h"
#include "runtime/base/integers.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/strings.h"

namespace tare {
namespace {

bool lists_controller(const std::string& list, std::string_view controller) {
  return contains(split(list, ','), controller);
}

struct Membership {
  bool version_1 = false;
  std::string path;  // From the root of this process's cgroup namespace.
};

// A controller belongs to the version 1 hierarchy that names it, and otherwise to version 2's.
std::optional<Membership> find_membership(std::string_view controller, const std::string& root) {
  std::istringstream file(kernel_text(root + "/proc/self/cgroup"));
  std::optional<Membership> unified;
  std::string id;
  std::string controllers;
  std::string path;
  while (getline(file, id, ':') && getline(file, controllers, ':') && getline(file, path)) {
    if (lists_controller(controllers, controller)) return Membership{true, path};
    if (controllers.empty()) unified = Membership{false, path};
  }
  return unified;
}

// mountinfo writes a space, tab, newline or backslash as a backslash and three octal digits.
std::string without_octal_escapes(std::string path) {
  for (std::size_t at = 0; at + 4 <= path.size(); ++at) {
    if (path[at] != '\\') continue;
    const auto code = parse_integer(path.substr(at + 1, 3), 8).value_or(0);
    path.replace(at, 4, 1, static_cast<char>(code));
  }
  return path;
}

// The path of `group` relative to a mount whose root is the group `mounted`: "" or "/a/b". Empty if
// the mount doesn't hold it. The root of a mount made outside the cgroup namespace is an ancestor,
// spelt "/../..". The names between that and the namespace are hidden, so only it can be read.
std::optional<std::string> path_below_mount(std::string group, std::string mounted) {
  if (group == "/") group.clear();
  if (mounted == "/") mounted.clear();
  if ((group + '/').starts_with(mounted + '/')) {
    std::string below = group.substr(mounted.size());
    if ((below + '/').starts_with("/../")) return std::nullopt;
    return below;
  }
  if (mounted.ends_with("/..")) return "";
  return std::nullopt;
}

template <class Number>
void keep_least(std::optional<Number>& least, std::optional<Number> other) {
  if (other && (!least || *other < *least)) least = other;
}

std::optional<double> quota_of_group(const std::string& folder) {
  // Version 2 has "QUOTA PERIOD" in one file, and version 1 has a file for each.
  double quota = 0;
  double period = 0;
  if (!(std::istringstream(kernel_text(folder + "/cpu.max")) >> quota >> period)) {
    quota = static_cast<double>(number_in_file(folder + "/cpu.cfs_quota_us").value_or(0));
    period = static_cast<double>(number_in_file(folder + "/cpu.cfs_period_us").value_or(0));
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return quota / period;
}

}  // namespace

std::vector<std::string> cgroup_folders(std::string_view controller, const std::string& root) {
  const std::optional<Membership> member = find_membership(controller, root);
  std::vector<std::string> longest;
  if (!member) return longest;
  // A line is: ID PARENT DEVICE MOUNTED MOUNT_POINT OPTIONS [TAG...] - TYPE SOURCE CONTROLLERS
  for (const std::string& line : split(kernel_text(root + "/proc/self/mountinfo"), '\n')) {
    const std::size_t dash = line.find(member->version_1 ? " - cgroup " : " - cgroup2 ");
    if (dash == std::string::npos) continue;
    if (member->version_1 && !lists_controller(line.substr(line.rfind(' ') + 1), controller)) {
      continue;
    }
    std::string skipped;
    std::string mounted;
    std::string mount_point;
    std::istringstream(line) >> skipped >> skipped >> skipped >> mounted >> mount_point;
    auto below = path_below_mount(member->path, without_octal_escapes(mounted));
    if (!below) continue;
    const std::string top = root + without_octal_escapes(mount_point);
    // A later mount on the same point hides this one's folders.
    if (access((top + *below).c_str(), F_OK) != 0) continue;
    std::vector<std::string> folders{top + *below};
    while (!below->empty()) folders.push_back(top + below->erase(below->rfind('/')));
    if (folders.size() > longest.size()) longest = std::move(folders);
  }
  return longest;
}

std::optional<std::uint64_t> cgroup_memory_limit_bytes(const std::string& root) {
  std::optional<std::uint64_t> limit;
  for (const std::string& folder : cgroup_folders("memory", root)) {
    // Past memory.high the kernel doesn't kill, but it stalls the group to reclaim.
    for (const char* name : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"}) {
      keep_least(limit, number_in_file(folder + name));
    }
    // Version 1 also gives the limit of the ancestors that a container can't see.
    keep_least(limit, number_in_file(folder + "/memory.stat", "hierarchical_memory_limit"));
  }
  // Version 1 spells "no limit" as a number just below 2^63.
  if (limit && *limit >= std::uint64_t{1} << 62) return std::nullopt;
  return limit;
}

std::optional<double> cgroup_cpu_quota(const std::string& root) {
  std::optional<double> quota;
  for (const std::string& folder : cgroup_folders("cpu", root)) {
    keep_least(quota, quota_of_group(folder));
  }
  return quota;
}

Throttling cgroup_throttling(const std::string& root) {
  Throttling total;
  // A group's cpu.stat counts only the stops that its own quota caused.
  for (const std::string& folder : cgroup_folders("cpu", root)) {
    const std::string stat = folder + "/cpu.stat";
    total.periods += number_in_file(stat, "nr_throttled").value_or(0);
    total.ns += number_in_file(stat, "throttled_usec").value_or(0) * 1000 +
                number_in_file(stat, "throttled_time").value_or(0);
  }
  return total;
}

std::uint64_t usable_memory_bytes(const std::string& root) {
  const auto machine = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::min(machine, cgroup_memory_limit_bytes(root).value_or(machine));
}

unsigned usable_cpu_count(const std::string& root) {
  const double cpus = std::max(1.0, static_cast<double>(allowed_cpus().size()));
  return static_cast<unsigned>(std::clamp(cgroup_cpu_quota(root).value_or(cpus), 1.0, cpus));
}

}  // namespace tare
