// Select holds the locks of all its channels, taken in order of address, from its search for a
// ready case until it has queued a waiter for each. So it misses nothing in between. Once woken it
// takes the locks again to withdraw the waiters that lost, which also waits out anyone still
// looking at them.
#include "workloads/fibers/select.h"

#include <algorithm>
#include <functional>
#include <mutex>

#include "runtime/base/clock.h"
#include "workloads/fibers/scheduler.h"

namespace tare::fibers {

class Selection {
 public:
  Selection(FiberCore& self, std::span<Case> cases) noexcept : self_(self), cases_(cases) {
    for (Case& added : cases_) {
      if (added.channel_ == nullptr) continue;
      Case** link = &first_locked_;
      while (*link != nullptr && std::less()((*link)->channel_, added.channel_)) {
        link = &(*link)->next_locked_;
      }
      if (*link != nullptr && (*link)->channel_ == added.channel_) continue;
      added.next_locked_ = *link;
      *link = &added;
    }
  }

  std::optional<Selected> run(std::uint64_t deadline_ns) {
    std::unique_lock locks(*this);
    const std::size_t count = cases_.size();
    std::size_t index = self_.worker().random().below(static_cast<std::uint32_t>(count));
    for (std::size_t step = 0; step < count; ++step, index = index + 1 == count ? 0 : index + 1) {
      const Case& tried = cases_[index];
      if (tried.channel_ == nullptr) continue;
      const auto result = tried.channel_->attempt(self_, tried.direction_, tried.waiter_.value);
      if (result.status == TransferStatus::kPending) continue;
      locks.unlock();
      if (result.partner != nullptr) self_.wake(*result.partner);
      return conclude(index, result.status);
    }
    if (deadline_ns == kNoWait) return std::nullopt;
    return wait(locks, deadline_ns);
  }

  void lock() noexcept {
    for (Case* at = first_locked_; at != nullptr; at = at->next_locked_) at->channel_->lock_.lock();
  }
  void unlock() noexcept {
    for (Case* at = first_locked_; at != nullptr; at = at->next_locked_)
      at->channel_->lock_.unlock();
  }

 private:
  std::optional<Selected> wait(std::unique_lock<Selection>& locks, std::uint64_t deadline_ns) {
    Wait wait(self_, /*contested=*/true);
    std::optional<Timers::Timer> timer;
    if (deadline_ns != kForever)
      timer.emplace(self_.worker().scheduler().timers(), wait, deadline_ns);
    for (Case& each : cases_) {
      if (each.channel_ == nullptr) continue;
      each.waiter_.wait = &wait;
      each.waiter_.status = TransferStatus::kPending;
      each.channel_->queue(each.direction_).push(each.waiter_);
    }
    self_.park([&] { locks.unlock(); });

    std::optional<std::size_t> winner;
    locks.lock();
    for (std::size_t index = 0; index < cases_.size(); ++index) {
      Case& each = cases_[index];
      if (each.channel_ == nullptr) continue;
      each.channel_->queue(each.direction_).remove(each.waiter_);
      if (each.waiter_.status != TransferStatus::kPending) winner = index;
    }
    locks.unlock();
    self_.throw_if_cancelled();
    if (!winner) return std::nullopt;
    return conclude(*winner, cases_[*winner].waiter_.status);
  }

  Selected conclude(std::size_t index, TransferStatus status) const {
    return {index, !ChannelCore::conclude(cases_[index].direction_, status)};
  }

  FiberCore& self_;
  std::span<Case> cases_;
  Case* first_locked_ = nullptr;  // A case for each distinct channel, through next_locked_.
};

std::uint64_t deadline_after(std::uint64_t duration_ns) noexcept {
  const std::uint64_t now_ns = monotonic_ns();
  return now_ns + std::min(duration_ns, kForever - now_ns);
}

std::optional<Selected> select(FiberCore& self, std::span<Case> cases, std::uint64_t deadline_ns) {
  safepoint_or_cancel(self);
  return Selection(self, cases).run(deadline_ns);
}

}  // namespace tare::fibers
