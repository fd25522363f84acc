#pragma once

#include <atomic>
#include <thread>

#include "collectors/heap/space.h"

namespace tare::gc {

// A thread that gradually gives the system the memory that a shrunken heap no longer needs. It
// sleeps for as long as the heap is within an eighth of its goal.
class Scavenger {
 public:
  explicit Scavenger(Space& space);
  ~Scavenger();
  Scavenger(const Scavenger&) = delete;
  Scavenger& operator=(const Scavenger&) = delete;

  // After each marking, outside its pause.
  void follow_goal(std::uint64_t goal_bytes) noexcept;

 private:
  void run() noexcept;
  bool has_surplus() const noexcept;
  // False if it is time to stop.
  bool rest(std::uint64_t duration_ns) noexcept;

  Space& space_;
  std::atomic<std::uint64_t> goal_bytes_{0};
  std::atomic<std::uint32_t> called_{0};
  std::atomic<std::uint32_t> stopping_{0};
  std::thread thread_;
};

}  // namespace tare::gc
