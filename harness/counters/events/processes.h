// The threads and children of a process, from /proc. `process` is an ID, or "self".
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace tare::counters {

std::vector<pid_t> threads_of(const std::string& process);
std::vector<pid_t> children_of(const std::string& process);
// Of this process, parents first.
std::vector<pid_t> descendants();

}  // namespace tare::counters
