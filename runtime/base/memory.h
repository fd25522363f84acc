#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace tare {

// A transparent huge page, on a system whose ordinary pages are 4 KiB.
inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

inline bool lies_in(std::span<const std::byte> memory, const void* address) noexcept {
  const auto start = reinterpret_cast<std::uintptr_t>(memory.data());
  return reinterpret_cast<std::uintptr_t>(address) - start < memory.size();
}

// How much more this process can touch before the kernel has to swap or kill: the least of what
// the machine and each enclosing cgroup have left. Empty if unknown. `root` is for tests.
std::optional<std::uint64_t> available_memory_bytes(const std::string& root = "");

}  // namespace tare
