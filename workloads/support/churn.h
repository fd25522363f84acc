// How much the allocation-heavy workloads allocate, before the timed region and in it. It depends
// on the parameters alone, so it is the same for every plug-in.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/base/settings.h"

namespace tare {

// A scope's entry and its return.
inline constexpr std::uint64_t kEventsPerScope = 2;

// The room that `headroom` or `heap` gives beyond the live data, as a multiple of the live size,
// rounded up, from 1 to 16. After a warm-up that allocates this much, the timed region touches no
// new page.
std::uint64_t room_in_live_sizes(const Settings& settings, std::uint64_t live_bytes);

// What the timed region allocates: `churn` times the live size, and at least `min_churn`.
std::uint64_t churn_bytes(const Settings& settings, std::uint64_t live_bytes);

constexpr std::uint64_t divide_up(std::uint64_t amount, std::uint64_t per) noexcept {
  return (amount + per - 1) / per;
}

// Worker `index`'s part of `total`. The first workers take the remainder.
constexpr std::uint64_t share_of(std::uint64_t total, std::size_t workers,
                                 std::size_t index) noexcept {
  return total / workers + (index < total % workers ? 1 : 0);
}

}  // namespace tare
