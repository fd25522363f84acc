// When a cycle starts, and how fast it must go.
//
//   live            trigger      goal      stall
//     |----------------|-----------|---------|---> bytes in use
//                       \ runway /
//
// Marking starts at the trigger and should end by the goal. In between, the work due grows in step
// with allocation; whatever the background markers leave undone falls to assists. The runway is
// what those markers would need alone, going by earlier cycles. All that is allocated during
// marking survives the cycle, so a long runway makes cycles more frequent. That is worth it only if
// it spares the mutators their assists: where the need passes half the room, the runway shrinks
// again.
//
// It is changed only in pauses, apart from note_full and note_request.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace tare::gc {

class Pacer {
 public:
  struct Outcome {
    std::uint64_t live_bytes = 0;
    std::uint64_t headroom_bytes = 0;  // Wanted on top of live_bytes, if the capacity allows.
    std::uint64_t used_bytes = 0;      // When marking ended, before any were freed.
    std::uint64_t work = 0;
    std::uint64_t assist_work = 0;  // The part of it that mutators did.
    std::uint64_t now_ns = 0;
  };

  Pacer(std::uint64_t capacity_bytes, std::uint64_t headroom_bytes) noexcept;

  void begin_marking(std::uint64_t used_bytes, std::uint64_t now_ns) noexcept;
  void end_marking(const Outcome& outcome) noexcept;
  // Any thread: fragmentation filled the heap at this use, so later goals should be lower.
  void note_full(std::uint64_t used_bytes) noexcept;

  std::uint64_t trigger_bytes() const noexcept { return trigger_bytes_; }
  std::uint64_t goal_bytes() const noexcept { return goal_bytes_; }
  // Whether allocation has to wait for the cycle to end.
  bool must_stall(std::uint64_t used_bytes) const noexcept {
    return paced(used_bytes) > stall_bytes_;
  }

  // During marking. Its one largest request, if large at all, is left off the schedule: that could
  // use up the runway at a stroke, and leave one allocation all of the work.
  void note_request(std::uint64_t bytes) noexcept;
  std::uint64_t work_due(std::uint64_t used_bytes) const noexcept;
  double work_per_byte() const noexcept { return work_per_byte_; }

 private:
  std::uint64_t paced(std::uint64_t used_bytes) const noexcept {
    return used_bytes - std::min(used_bytes, excused_bytes_.load(std::memory_order_relaxed));
  }
  void plan(std::uint64_t live_bytes, std::uint64_t headroom_bytes) noexcept;

  const std::uint64_t capacity_bytes_;
  std::atomic<std::uint64_t> usable_bytes_;
  double wanted_runway_bytes_;
  std::uint64_t expected_work_ = 0;

  std::uint64_t room_bytes_ = 0;  // From live to goal.
  std::uint64_t trigger_bytes_ = 0;
  std::uint64_t goal_bytes_ = 0;
  std::uint64_t stall_bytes_ = 0;

  // When marking last ended, and what was left in use.
  std::uint64_t end_ns_ = 0;
  std::uint64_t end_bytes_ = 0;
  double allocated_per_ns_ = 0;  // From then until this marking began, and so free of assists.

  std::uint64_t start_ns_ = 0;
  std::uint64_t start_bytes_ = 0;
  std::uint64_t runway_bytes_ = 0;
  std::atomic<std::uint64_t> excused_bytes_{0};
  double work_per_byte_ = 0;
};

}  // namespace tare::gc
