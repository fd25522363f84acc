#pragma once

#include <atomic>
#include <cstdint>
#include <limits>

namespace tare {

inline constexpr std::uint64_t kForever = std::numeric_limits<std::uint64_t>::max();

// Sleeps while `word` holds `expected`, until woken or until monotonic_ns() reaches `deadline_ns`.
// May return early for no reason. It orders no memory: the caller loads `word` again.
void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
                std::uint64_t deadline_ns = kForever) noexcept;

void futex_wake_one(const std::atomic<std::uint32_t>& word) noexcept;
void futex_wake_all(const std::atomic<std::uint32_t>& word) noexcept;

}  // namespace tare
