// The part of a channel that doesn't depend on what it carries.
//
// A sender gives its value straight to a parked receiver if there is one, else buffers it, else
// parks; a receiver does the converse. So receivers are queued only while the buffer is empty, and
// senders only while it is full. Whoever arrives second moves the value, under the channel's lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "workloads/fibers/fiber_core.h"
#include "workloads/fibers/spin_lock.h"
#include "workloads/fibers/wait.h"

namespace tare::fibers {

class ChannelClosed : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

enum class Direction : std::uint8_t { kSend, kReceive };

class ChannelCore {
 public:
  ChannelCore(const ChannelCore&) = delete;
  ChannelCore& operator=(const ChannelCore&) = delete;

  // After this, receivers get the buffered values and then nothing. Senders, parked ones too, throw
  // ChannelClosed, as does a second close. A safepoint.
  void close(FiberCore& self);

 protected:
  // Where a value is: in the running fiber's frame, in a parked fiber's, or in the buffer. A
  // collector must be told of moves to and from another task's roots.
  struct Place {
    enum Kind : std::uint8_t { kOwn, kParked, kBuffer };
    Kind kind;
    std::uint32_t index = 0;  // In the buffer.
    void* address = nullptr;  // In a fiber's frame.
  };

  explicit ChannelCore(std::uint32_t capacity) noexcept : capacity_(capacity) {}
  ~ChannelCore() = default;

  // Sends *value or receives into it, parking if need be. False if closed and drained.
  bool transfer(FiberCore& self, Direction direction, void* value);

 private:
  friend class Selection;

  struct Attempt {
    TransferStatus status = TransferStatus::kPending;
    FiberCore* partner = nullptr;  // The fiber to wake once the lock is dropped.
  };

  // Moves one value. It is called with the lock held, so it must not be a safepoint.
  virtual void move(FiberCore& self, Place from, Place to) noexcept = 0;

  // These try an operation without parking. The caller holds the lock.
  Attempt attempt(FiberCore& self, Direction direction, void* value) noexcept;
  Attempt attempt_send(FiberCore& self, Place from) noexcept;
  Attempt attempt_receive(FiberCore& self, Place to) noexcept;
  Place push_place() noexcept;
  Place pop_place() noexcept;
  WaitQueue& queue(Direction direction) noexcept {
    return direction == Direction::kSend ? senders_ : receivers_;
  }

  // Turns a finished operation's status into its result. Throws for a send on a closed channel.
  static bool conclude(Direction direction, TransferStatus status);

  SpinLock lock_;
  bool closed_ = false;
  const std::uint32_t capacity_;
  std::uint32_t oldest_ = 0;
  std::uint32_t buffered_ = 0;
  WaitQueue senders_;
  WaitQueue receivers_;
};

}  // namespace tare::fibers
