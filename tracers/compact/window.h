// Holds on to the events around a trigger until they are saved, without stopping the writers.
//
//   idle ─▶ opening ─▶ open ─▶ closed ─▶ idle
//
// At full load the writers can reuse the whole budget before the saving thread gets to run. So from
// when a window opens, a writer that is about to erase one of its pages first copies that page to a
// spare buffer. The buffer holds twice the budget, and the window closes early once it is half
// full, which leaves room for every page that is in use at that moment.
//
// Nothing here takes a lock, and add() makes no system call.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "tracers/compact/storage.h"

namespace tare::compact {

// All times are stored ticks.
class Window {
 public:
  // Throws UsageError.
  explicit Window(std::uint64_t page_count);

  // What a trigger needs: the events from `from` to `at`, and if possible more on both sides.
  struct Request {
    std::uint64_t before, from, at, after;
  };
  // Opens a window if `may_open`, or joins the open one. False if the file will lack some of what
  // the trigger needs.
  bool add(const Request& request, bool may_open) noexcept;

  // A writer calls this before it erases a page, whose age is `ticks`.
  void before_erasing(const Page& page, std::uint64_t ticks) noexcept;

  // The rest is for the saving thread, in this order.
  bool is_pending() const noexcept { return phase_of(state_.load()) >= Phase::kOpen; }
  std::uint64_t until_ticks() const noexcept { return until_ticks_; }
  void close() noexcept;
  std::uint64_t from_ticks() const noexcept { return from_ticks_; }
  // Stops rescuing pages, and returns those that were rescued.
  std::span<const Page> release() noexcept;
  // No later event was erased without being rescued, up to release().
  std::uint64_t missed_ticks() const noexcept { return missed_at_release_; }
  // How many calls of add() returned true, and whether all that they need was there after all.
  struct Outcome {
    std::uint64_t triggers;
    bool whole;
  };
  Outcome finish() noexcept;

  void reset_after_fork() noexcept;

 private:
  enum class Phase : std::uint8_t { kIdle, kOpening, kOpen, kClosed };
  static constexpr std::uint64_t kOneTrigger = 4;
  static Phase phase_of(std::uint64_t state) noexcept { return Phase(state % kOneTrigger); }

  void end_now() noexcept;
  bool rescue(const Page& page, std::uint64_t ticks) noexcept;
  Page* spare_pages() const noexcept { return reinterpret_cast<Page*>(spare_.data()); }

  const std::uint64_t page_count_;
  Reservation spare_;
  std::atomic<std::uint64_t> state_ = 0;  // The Phase, plus kOneTrigger for each trigger.
  std::atomic<std::uint64_t> from_ticks_ = 0;
  std::atomic<std::uint64_t> until_ticks_ = 0;
  std::uint64_t needed_complement_ = 0;  // ~ the earliest Request::from, so that it only rises.
  // The age of the newest page that was erased: of those that the open window lacks, and of those
  // that only a later window will lack.
  std::uint64_t missed_ticks_ = 0;
  std::uint64_t spared_ticks_ = 0;
  std::uint64_t missed_at_release_ = 0;
  std::atomic<bool> rescuing_ = false;
  std::atomic<std::uint32_t> rescuers_ = 0;  // Writers that may be copying a page.
  std::atomic<std::uint32_t> closers_ = 0;   // Threads that may be about to lower until_ticks_.
  std::atomic<std::uint64_t> rescued_ = 0;
};

}  // namespace tare::compact
