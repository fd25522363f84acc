// Decides when a cycle starts, and how fast it must mark.
//
//   live            trigger      goal      stall
//     |----------------|-----------|---------|---> bytes in use
//                       \ runway /
//
// Marking starts at the trigger and should end by the goal. In between, the work due grows in step
// with allocation, and mutators assist with whatever the background markers leave undone. The
// runway is the allocation that those markers would need to finish alone, judging by earlier
// cycles. Everything allocated during marking survives the cycle, so a long runway makes cycles
// more frequent. That pays only if it spares the mutators their assists. So once the runway needed
// exceeds half the room between live and goal, the pacer shortens it again.
//
// The pacer's state changes only in pauses, except through note_full and note_request.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace tare::gc {

class Pacer {
 public:
  struct MarkingResult {
    std::uint64_t live_bytes = 0;
    std::uint64_t headroom_bytes = 0;  // Wanted on top of live_bytes, if the capacity allows.
    std::uint64_t used_bytes = 0;      // When marking ended, before any were freed.
    std::uint64_t work = 0;
    std::uint64_t assist_work = 0;  // The part of `work` that mutators did.
    std::uint64_t now_ns = 0;
  };

  Pacer(std::uint64_t capacity_bytes, std::uint64_t headroom_bytes) noexcept;

  void begin_marking(std::uint64_t used_bytes, std::uint64_t now_ns) noexcept;
  void end_marking(const MarkingResult& result) noexcept;
  // Records that fragmentation filled the heap with only `used_bytes` in use, which lowers later
  // goals. Any thread may call it.
  void note_full(std::uint64_t used_bytes) noexcept;

  std::uint64_t trigger_bytes() const noexcept { return trigger_bytes_; }
  std::uint64_t goal_bytes() const noexcept { return goal_bytes_; }
  // Whether allocation has to wait for the cycle to end.
  bool must_stall(std::uint64_t used_bytes) const noexcept {
    return paced(used_bytes) > stall_bytes_;
  }

  // Called for allocations during marking. The cycle's largest one, if it is 1 MiB or more, is left
  // out of the schedule: it could use up the whole runway, and so be charged all of the work.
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
  // The allocation rate from then until this marking began, when no assists slowed it.
  double allocated_per_ns_ = 0;

  std::uint64_t start_ns_ = 0;
  std::uint64_t start_bytes_ = 0;
  std::uint64_t runway_bytes_ = 0;
  std::atomic<std::uint64_t> excused_bytes_{0};
  double work_per_byte_ = 0;
};

}  // namespace tare::gc
