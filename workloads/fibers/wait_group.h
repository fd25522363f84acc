#pragma once

#include <cstddef>

#include "workloads/fibers/fiber_core.h"
#include "workloads/fibers/spin_lock.h"

namespace tare::fibers {

// Counts unfinished work, and lets any number of fibers wait until there is none. It can be reused,
// but not after a run that failed.
class WaitGroup {
 public:
  explicit WaitGroup(std::size_t count = 0) noexcept : count_(count) {}

  void add(std::size_t count) noexcept;
  // These two are safepoints. done throws std::logic_error if the count is 0 already.
  void done(FiberCore& self);
  void wait(FiberCore& self);

 private:
  struct Parked {
    FiberCore& fiber;
    Parked* next = nullptr;
  };

  SpinLock lock_;
  std::size_t count_;
  Parked* first_ = nullptr;
  Parked* last_ = nullptr;
};

}  // namespace tare::fibers
