#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tare {

// How much more this process can touch before the kernel has to swap or kill: the least of what
// the machine and each enclosing cgroup have left. Empty if unknown. `root` is for tests.
std::optional<std::uint64_t> available_memory_bytes(const std::string& root = "");

}  // namespace tare
