#include "tracers/compact/window.h"

#include <sched.h>
#include <sys/mman.h>

#include <algorithm>

#include "tracers/compact/clocks.h"
#include "tracers/compact/shared_word.h"
#include "tracers/compact/system.h"

namespace tare::compact {

Window::Window(std::uint64_t page_count)
    : page_count_(page_count), spare_(2 * page_count * kPageBytes) {
  // A core dump has the module's own pages, and needs no copies of old ones.
  madvise(spare_.data(), 2 * page_count * kPageBytes, MADV_DONTDUMP);
}

bool Window::add(const Request& request, bool may_open) noexcept {
  std::uint64_t state = 0;
  if (may_open && state_.compare_exchange_strong(state, std::uint64_t(Phase::kOpening))) {
    from_ticks_ = request.from - std::min(request.from, request.before);
    until_ticks_ = request.at + request.after;
    rescuing_ = true;
    // What is left of the window is saved even if its start has gone.
    const bool whole = request.from > load_acquire(missed_ticks_);
    store_relaxed(needed_complement_, whole ? ~request.from : 0);
    state_ = std::uint64_t(Phase::kOpen) + (whole ? kOneTrigger : 0);
    return whole;
  }
  state = state_;
  while (phase_of(state) == Phase::kOpen && request.at <= until_ticks_ &&
         request.from >= from_ticks_ && request.from > load_acquire(missed_ticks_)) {
    raise_word(needed_complement_, ~request.from);
    if (state_.compare_exchange_weak(state, state + kOneTrigger)) return true;
  }
  return false;
}

// The time is read after the last trigger has joined, so the window still covers that trigger.
void Window::end_now() noexcept {
  std::uint64_t state = state_;
  if (phase_of(state) != Phase::kOpen) return;
  ++closers_;
  while (phase_of(state) == Phase::kOpen && !state_.compare_exchange_weak(state, state + 1)) {
  }
  if (phase_of(state) == Phase::kOpen)
    until_ticks_ = std::min(until_ticks_.load(), read_moment().ticks);
  --closers_;
}

void Window::close() noexcept {
  end_now();
  while (closers_ != 0) sched_yield();
}

bool Window::rescue(const Page& page, std::uint64_t ticks) noexcept {
  if (!rescuing_ || ticks < from_ticks_) return false;
  const std::uint64_t index = rescued_++;
  if (index >= page_count_) end_now();
  if (index >= 2 * page_count_) return false;
  std::memcpy(spare_pages() + index, &page, bytes_of(page.commit));
  return true;
}

// Whichever happens is done before the page is erased. So if a dump finds the page gone, it also
// finds the copy or the newer missed_ticks_.
void Window::before_erasing(const Page& page, std::uint64_t ticks) noexcept {
  if (bytes_of(page.commit) <= sizeof(PageHeader)) return;
  if (!rescuing_.load(std::memory_order_relaxed)) return raise_word(missed_ticks_, ticks);
  // No signal handler may run while release() is waiting for this thread: it could call exit().
  const SignalsBlocked blocked;
  ++rescuers_;
  const std::uint64_t start_ticks = page.first_recoded != 0 ? page.last_ticks[1] : page.base_ticks;
  const bool is_too_new = rescuing_ && start_ticks > until_ticks_;
  raise_word(is_too_new || rescue(page, ticks) ? spared_ticks_ : missed_ticks_, ticks);
  --rescuers_;
}

std::span<const Page> Window::release() noexcept {
  if (rescuing_) missed_at_release_ = load_acquire(missed_ticks_);
  rescuing_ = false;
  while (rescuers_ != 0) sched_yield();
  return {spare_pages(), std::min(rescued_.load(), 2 * page_count_)};
}

Window::Outcome Window::finish() noexcept {
  madvise(spare_.data(), release().size_bytes(), MADV_DONTNEED);
  rescued_ = 0;
  raise_word(missed_ticks_, load_acquire(spared_ticks_));
  const bool whole = missed_at_release_ < ~load_acquire(needed_complement_);
  return {state_.exchange(0) / kOneTrigger, whole};
}

void Window::reset_after_fork() noexcept {
  rescuers_ = closers_ = 0;
  finish();
  missed_ticks_ = spared_ticks_ = 0;
}

}  // namespace tare::compact
