#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/base/cpu.h"
#include "runtime/base/futex.h"
#include "workloads/fibers/spin_lock.h"
#include "workloads/fibers/wait.h"

namespace tare::fibers {

// The deadlines of parked fibers, in a binary heap that all workers share, so that a timer is not
// held up by the worker that set it.
class Timers {
 public:
  // Claims `wait` at the deadline, unless destroyed first.
  class Timer {
   public:
    Timer(Timers& timers, Wait& wait, std::uint64_t deadline_ns);
    ~Timer();
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;

   private:
    Timers& timers_;
    std::size_t record_;
  };

  // kForever if no timer is set.
  std::uint64_t earliest_ns() const noexcept { return earliest_ns_.load(); }

  // Fills the start of `into` with fibers whose time has come, earliest first, for the caller to
  // queue. Returns how many there are.
  std::size_t claim_due(std::uint64_t now_ns, std::span<FiberCore*> into) noexcept;

 private:
  static constexpr std::size_t kNone = SIZE_MAX;

  struct Entry {
    std::uint64_t deadline_ns;
    std::size_t record;
  };
  // Kept here and not in the Timer, or each step through the heap would touch a fiber's cold stack.
  struct Record {
    Wait* wait = nullptr;
    // The timer's index in the heap, until it fires. In an unused record, the next unused record.
    std::size_t index = kNone;
  };

  void erase(std::size_t index) noexcept;
  void settle(std::size_t hole, Entry entry) noexcept;
  void publish_earliest() noexcept;

  alignas(kCacheLineBytes) std::atomic<std::uint64_t> earliest_ns_{kForever};
  alignas(kCacheLineBytes) SpinLock lock_;  // Guards the rest.
  std::vector<Entry> heap_;
  std::vector<Record> records_;
  std::size_t first_unused_ = kNone;
};

}  // namespace tare::fibers
