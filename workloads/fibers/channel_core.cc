#include "workloads/fibers/channel_core.h"

#include <mutex>

#include "workloads/fibers/worker.h"

namespace tare::fibers {

bool ChannelCore::transfer(FiberCore& self, Direction direction, void* value) {
  safepoint_or_cancel(self);
  lock_.lock();
  if (const Attempt result = attempt(self, direction, value);
      result.status != TransferStatus::kPending) {
    lock_.unlock();
    if (result.partner != nullptr) self.wake(*result.partner);
    return conclude(direction, result.status);
  }
  Wait wait(self, /*contested=*/false);
  Waiter waiter{.wait = &wait, .value = value};
  queue(direction).push(waiter);
  self.park([this] { lock_.unlock(); });
  if (waiter.status == TransferStatus::kPending) [[unlikely]] {
    const std::lock_guard lock(lock_);
    queue(direction).remove(waiter);
  }
  self.throw_if_cancelled();
  return conclude(direction, waiter.status);
}

void ChannelCore::close(FiberCore& self) {
  std::unique_lock lock(lock_);
  if (closed_) throw ChannelClosed("a channel was closed twice");
  closed_ = true;
  // One waiter at a time, as there may be too many to wake without a safepoint.
  for (;; lock.lock()) {
    Waiter* waiter = receivers_.claim_oldest();
    if (waiter == nullptr) waiter = senders_.claim_oldest();
    if (waiter == nullptr) return;
    waiter->status = TransferStatus::kClosed;
    const bool last = receivers_.empty() && senders_.empty();
    lock.unlock();
    self.wake(waiter->wait->fiber());
    if (last) return;  // The woken fiber may destroy the channel.
    self.worker().thread().safepoint();
  }
}

ChannelCore::Attempt ChannelCore::attempt(FiberCore& self, Direction direction,
                                          void* value) noexcept {
  const Place own{.kind = Place::kOwn, .address = value};
  return direction == Direction::kSend ? attempt_send(self, own) : attempt_receive(self, own);
}

ChannelCore::Attempt ChannelCore::attempt_send(FiberCore& self, Place from) noexcept {
  if (closed_) return {TransferStatus::kClosed};
  if (Waiter* receiver = receivers_.claim_oldest()) {
    move(self, from, {.kind = Place::kParked, .address = receiver->value});
    receiver->status = TransferStatus::kDone;
    return {TransferStatus::kDone, &receiver->wait->fiber()};
  }
  if (buffered_ == capacity_) return {TransferStatus::kPending};
  move(self, from, push_place());
  return {TransferStatus::kDone};
}

ChannelCore::Attempt ChannelCore::attempt_receive(FiberCore& self, Place to) noexcept {
  // Once the channel is closed, close() wakes the parked senders.
  Waiter* sender = closed_ ? nullptr : senders_.claim_oldest();
  if (buffered_ != 0) {
    move(self, pop_place(), to);
    if (sender == nullptr) return {TransferStatus::kDone};
    to = push_place();
  } else if (sender == nullptr) {
    return {closed_ ? TransferStatus::kClosed : TransferStatus::kPending};
  }
  move(self, {.kind = Place::kParked, .address = sender->value}, to);
  sender->status = TransferStatus::kDone;
  return {TransferStatus::kDone, &sender->wait->fiber()};
}

ChannelCore::Place ChannelCore::push_place() noexcept {
  const std::uint32_t until_end = capacity_ - oldest_;
  const std::uint32_t index = buffered_ < until_end ? oldest_ + buffered_ : buffered_ - until_end;
  ++buffered_;
  return {.kind = Place::kBuffer, .index = index};
}

ChannelCore::Place ChannelCore::pop_place() noexcept {
  const std::uint32_t index = oldest_;
  oldest_ = index + 1 == capacity_ ? 0 : index + 1;
  --buffered_;
  return {.kind = Place::kBuffer, .index = index};
}

bool ChannelCore::conclude(Direction direction, TransferStatus status) {
  if (status == TransferStatus::kDone) [[likely]]
    return true;
  if (direction == Direction::kSend) throw ChannelClosed("a value was sent on a closed channel");
  return false;
}

}  // namespace tare::fibers
