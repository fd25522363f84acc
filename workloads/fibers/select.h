#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "runtime/base/futex.h"
#include "workloads/fibers/channel_core.h"

namespace tare::fibers {

// One operation that select may do, made by a channel's `sending` or `receiving`. It can be used
// again. A default-constructed case is never ready, like a nil channel in Go.
class Case {
 public:
  Case() = default;
  Case(ChannelCore& channel, Direction direction, void* value) noexcept
      : channel_(&channel), direction_(direction), waiter_{.value = value} {}

 private:
  friend class Selection;

  ChannelCore* channel_ = nullptr;
  Direction direction_ = Direction::kReceive;
  Waiter waiter_;
  Case* next_locked_ = nullptr;
};

struct Selected {
  std::size_t index;
  bool closed;  // The case is a receive, and got nothing because its channel is closed and drained.
};

inline constexpr std::uint64_t kNoWait = 0;  // The deadline that acts as Go's `default`.

// `duration_ns` from now, by monotonic_ns().
std::uint64_t deadline_after(std::uint64_t duration_ns) noexcept;

// Does exactly one of `cases`, parking until one is ready, or none if the deadline comes first. The
// search for a ready case starts at a random one, so none is starved. A safepoint. Throws
// Cancelled, and ChannelClosed for a send.
std::optional<Selected> select(FiberCore& self, std::span<Case> cases,
                               std::uint64_t deadline_ns = kForever);

}  // namespace tare::fibers
