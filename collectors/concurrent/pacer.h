// Decides when a cycle starts, and how fast it must mark.
//
//   live            trigger      goal      stall
//     |----------------|-----------|---------|---> bytes in use
//                       \ runway /
//
// A full marking starts at the trigger and should end by the goal. In between, the work due grows
// in step with allocation, and mutators assist with whatever is left undone by the background: the
// collector's threads, and mutators that are idle. The runway is the allocation that the background
// would need to finish alone, judging by earlier cycles. A long runway makes cycles more frequent,
// so it is never more than half the room between live and goal. If the background can't finish in
// that, the runway is just long enough for assists to take half of a mutator's time. But a
// program that is sometimes idle is waiting for requests, and a slower mutator would make those
// queue, so it gets the longest runway.
//
// A young marking is paced alike, over a runway that its caller chooses.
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
    std::uint64_t cpu_ns = 0;  // That `work` took, on all threads.
    std::size_t mutators = 1;  // Those that can assist at once.
    bool has_idled = false;    // Whether any has been idle since the last full marking.
  };

  Pacer(std::uint64_t capacity_bytes, std::uint64_t headroom_bytes) noexcept;

  void begin_marking(std::uint64_t used_bytes, std::uint64_t now_ns) noexcept;
  void end_marking(const MarkingResult& result) noexcept;
  void begin_young_marking(std::uint64_t used_bytes, std::uint64_t now_ns,
                           std::uint64_t runway_bytes, std::uint64_t expected_work) noexcept;
  // `used_bytes` no longer counts what the cycle frees.
  void end_young_marking(std::uint64_t used_bytes, std::uint64_t now_ns) noexcept;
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
  // The most that an allocation has to do, however far behind the marking is.
  std::uint64_t most_work_for(std::uint64_t bytes, std::uint64_t used_bytes) const noexcept;

 private:
  std::uint64_t paced(std::uint64_t used_bytes) const noexcept {
    return used_bytes - std::min(used_bytes, excused_bytes_.load(std::memory_order_relaxed));
  }
  // How much has been allocated since this marking began.
  std::uint64_t allocated(std::uint64_t used_bytes) const noexcept {
    return std::max(paced(used_bytes), start_bytes_) - start_bytes_;
  }
  void schedule(std::uint64_t used_bytes, std::uint64_t now_ns, std::uint64_t runway_bytes,
                std::uint64_t work) noexcept;
  std::uint64_t planned_stall_bytes() const noexcept;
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
  // The allocation between markings, which no assist slowed, since the last full one.
  std::uint64_t unassisted_bytes_ = 0;
  std::uint64_t unassisted_ns_ = 0;

  std::uint64_t start_ns_ = 0;
  std::uint64_t start_bytes_ = 0;
  std::uint64_t runway_bytes_ = 0;
  std::atomic<std::uint64_t> excused_bytes_{0};
  double work_per_byte_ = 0;
  double overrun_work_per_byte_ = 0;
};

}  // namespace tare::gc
