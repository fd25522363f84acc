#include "harness/counters/events/processes.h"

#include <fmt/core.h>

#include "runtime/base/integers.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/paths.h"

namespace tare::counters {
namespace {

void add_ids(const Strings& numbers, std::vector<pid_t>& ids) {
  for (const std::string& number : numbers) {
    if (const auto id = parse_integer<pid_t>(number)) ids.push_back(*id);
  }
}

}  // namespace

std::vector<pid_t> threads_of(const std::string& process) {
  std::vector<pid_t> threads;
  add_ids(folder_entries(fmt::format("/proc/{}/task", process)), threads);
  return threads;
}

std::vector<pid_t> children_of(const std::string& process) {
  std::vector<pid_t> children;
  for (const pid_t thread : threads_of(process)) {
    add_ids(pieces_of(kernel_text(fmt::format("/proc/{}/task/{}/children", process, thread)), ' '),
            children);
  }
  return children;
}

std::vector<pid_t> descendants() {
  std::vector<pid_t> all = children_of("self");
  for (std::size_t at = 0; at < all.size(); ++at) {
    for (const pid_t child : children_of(std::to_string(all[at]))) all.push_back(child);
  }
  return all;
}

}  // namespace tare::counters
