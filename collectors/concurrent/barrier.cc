// The slow paths of the barrier and of task switches. None is a safepoint.

#include <cstring>
#include <functional>
#include <utility>

#include "collectors/concurrent/concurrent_collector.h"

namespace tare {

// The thread is running, so no pause can change the phase meanwhile.
ConcurrentCollector::Mutator::Mutator(ConcurrentCollector& collector, MutatorThread& thread)
    : Allocator(collector, thread),
      claims_(collector.space_.cycles_begun()),
      collector_(collector),
      marker_(collector.pool_) {
  follow_phase();
}

ConcurrentCollector::Mutator::~Mutator() { flush(); }

void ConcurrentCollector::Mutator::follow_phase() noexcept {
  newest_ = 0;
  marking_ = collector_.marking();
  remembers_ = collector_.space_.makes_young();
  has_barrier_ = marking_ || remembers_;
  shades_new_ = marking_ && (collector_.insertion_barrier_ || grey_stack_ != nullptr);
}

void ConcurrentCollector::Mutator::store_with_barrier(void** slot, void* value) noexcept {
  if (remembers_ && value != nullptr) remember_if_young(slot, value);
  if (marking_) return store_and_shade(slot, value);
  *slot = value;
}

// No marker changes a mark of the young colour, so what this reads holds until the next pause.
[[gnu::always_inline]] inline void ConcurrentCollector::Mutator::remember_if_young(
    void** slot, void* value) noexcept {
  ++checked_stores_;
  const gc::AddressMap& map = collector_.space_.map();
  const gc::Mark young = collector_.space_.colours().young();
  gc::Mark* mark = map.mark_of(value, map.page_of(value));
  if (gc::load_mark(mark) != young) return;
  const void* field = static_cast<const void*>(slot);
  if ((gc::load_mark(map.mark_of(field, map.page_of(field))) & young) != 0) return;
  gc::store_mark(mark, young | gc::kRemembered);
  remembered_[remembered_count_++] = reinterpret_cast<gc::GreyEntry>(value);
  if (remembered_count_ == remembered_.size()) empty_remembered();
}

void ConcurrentCollector::Mutator::empty_remembered() noexcept {
  if (remembered_count_ == 0) return;
  collector_.pool_.remember({remembered_.data(), std::exchange(remembered_count_, 0)});
}

void ConcurrentCollector::Mutator::store_and_shade(void** slot, void* value) noexcept {
  if (!collector_.insertion_barrier_) shade(*slot);
  if (shades_new_) shade(value);
  store_shared(slot, value);
}

void ConcurrentCollector::Mutator::copy(void* holder, void** to, void* const* from,
                                        std::size_t count) noexcept {
  if (!has_barrier_) {
    std::memmove(static_cast<void*>(to), static_cast<const void*>(from), count * sizeof(void*));
    return;
  }
  // A word at a time, since a marker must never see half a pointer.
  const bool forwards = std::less<const void*>()(to, from);
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t index = forwards ? step : count - 1 - step;
    store(holder, to + index, from[index]);
  }
}

void ConcurrentCollector::Mutator::shade(void* object) noexcept {
  if (object == nullptr) return;
  buffer_[buffered_++] = reinterpret_cast<gc::GreyEntry>(object);
  if (buffered_ == buffer_.size()) empty_buffer();
}

void* ConcurrentCollector::Mutator::revive_or_refuse(void* target) noexcept {
  // Tracing has ended, so a white target is dead, although its cell may not have been cleared yet.
  if (collector_.traced_) return collector_.space_.is_black(target) ? target : nullptr;
  shade(target);
  return target;
}

std::optional<Finalization> ConcurrentCollector::Mutator::take_finalization() noexcept {
  const std::optional<Finalization> due = collector_.references_.take_due();
  if (due && marking_) shade(due->object);
  return due;
}

void ConcurrentCollector::Mutator::leave_while_shading(RootStack& stack) noexcept {
  if (grey_stack_ != nullptr) flush();
  if (collector_.insertion_barrier_) claims_.note_changed(stack);
}

void ConcurrentCollector::Mutator::scan_before_running(RootStack& stack) noexcept {
  if (claims_.try_claim(stack)) {
    claims_.scan(stack, [&](void* object) { shade(object); });
  } else {
    gc::await_briefly([&] { return claims_.is_scanned(stack); });
  }
}

void ConcurrentCollector::Mutator::flush() noexcept {
  if (grey_stack_ != nullptr) {
    claims_.scan(*grey_stack_, [&](void* object) { shade(object); });
    grey_stack_ = nullptr;
    shades_new_ = collector_.insertion_barrier_;
  }
  if (buffered_ != 0) empty_buffer();
  empty_remembered();
}

void ConcurrentCollector::Mutator::empty_buffer() noexcept {
  // Once tracing has ended, all that a mutator can reach is marked. Only a pointer past the end of
  // a packed struct can lead to a white object then, and that one must stay dead.
  if (!collector_.traced_) collector_.pool_.shade({buffer_.data(), buffered_});
  buffered_ = 0;
}

}  // namespace tare
