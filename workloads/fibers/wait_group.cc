#include "workloads/fibers/wait_group.h"

#include <mutex>
#include <utility>

#include "workloads/fibers/scheduler.h"

namespace tare::fibers {

void WaitGroup::add(std::size_t count) noexcept {
  const std::lock_guard lock(lock_);
  count_ += count;
}

void WaitGroup::done(FiberCore& self) {
  Parked* parked = nullptr;
  {
    const std::lock_guard lock(lock_);
    if (count_ == 0) throw std::logic_error("done() on a wait group whose count is 0");
    if (--count_ == 0) parked = std::exchange(first_, nullptr);
  }
  // Cancelled waiters don't unlink themselves, so the list is not followed once the run is
  // stopping. They are cancelled only after every worker has stopped, so never during this loop.
  if (self.worker().scheduler().stopping()) return;
  while (parked != nullptr) {
    self.wake(std::exchange(parked, parked->next)->fiber);
    self.worker().thread().safepoint();
  }
}

void WaitGroup::wait(FiberCore& self) {
  self.throw_if_cancelled();
  lock_.lock();
  if (count_ == 0) return lock_.unlock();
  Parked parked{self};
  (first_ != nullptr ? last_->next : first_) = &parked;
  last_ = &parked;
  self.park([this] { lock_.unlock(); });
  self.throw_if_cancelled();
}

}  // namespace tare::fibers
