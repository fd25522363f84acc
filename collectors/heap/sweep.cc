// The part of Space that starts and ends a cycle. Sweeping touches only marks, never the objects.

#include <array>
#include <cstring>

#include "collectors/heap/space.h"
#include "runtime/probes/probes.h"

namespace tare::gc {

void Space::begin_marking() noexcept {
  colour_ = other_colour(colour_);
  used_before_marking_ = used_bytes();
  begun_.store(cycles_begun() + 1, std::memory_order_relaxed);
  ledger_.add(Ledger::kCycles, 1);
  TARE_PROBE(gc__mark__begin);
}

void Space::begin_sweeping(std::uint64_t marked_bytes) noexcept {
  TARE_PROBE(gc__mark_end, marked_bytes, 0);
  TARE_PROBE(gc__sweep_begin, 1);
  live_bytes_.store(marked_bytes, std::memory_order_relaxed);
  used_bytes_.store(marked_bytes + used_bytes() - used_before_marking_, std::memory_order_relaxed);
  if (!is_futile(used_before_marking_, marked_bytes)) ++fruitful_cycles_;
  sweep_colour_ = colour_;
  ++sweeps_begun_;
  const std::uint32_t pages = touched_pages();
  unswept_pages_.store(pages, std::memory_order_relaxed);
  // The release is for background sweepers, which a pause doesn't stop.
  sweep_range_.store(std::uint64_t{pages} << 32, std::memory_order_release);
  if (pages == 0) end_cycle();
}

bool Space::sweep_some() noexcept {
  std::uint64_t range = sweep_range_.load(std::memory_order_relaxed);
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  do {
    first = static_cast<std::uint32_t>(range);
    count = std::min(kSweepBatchPages, static_cast<std::uint32_t>(range >> 32) - first);
    if (count == 0) return false;
  } while (!sweep_range_.compare_exchange_weak(range, range + count, std::memory_order_acquire));

  const Ledger::Timer timer(ledger_, Ledger::kSweepNs);
  struct Swept {
    std::uint32_t first_page;
    bool empty;
  };
  std::array<Swept, kSweepBatchPages> with_room;
  std::size_t found = 0;
  for (std::uint32_t page = first; page < first + count; ++page) {
    Span& span = span_at(page);
    if (span.swept_in.load(std::memory_order_relaxed) != other_colour(sweep_colour_)) continue;
    const std::uint32_t survivors = sweep_span(page);
    span.swept_in.store(survivors == 0 ? kFree : sweep_colour_, std::memory_order_relaxed);
    if (survivors < span.objects) with_room[found++] = {page, survivors == 0};
  }
  if (found != 0) {
    const std::lock_guard lock(mutex_);
    while (found != 0) {  // Backwards, so that a list yields rising addresses.
      const auto [page, empty] = with_room[--found];
      if (empty) {
        free_pages(page, span_at(page).pages);
      } else {
        push_on_list(page);
      }
    }
  }
  if (unswept_pages_.fetch_sub(count, std::memory_order_acq_rel) == count) end_cycle();
  return true;
}

std::uint32_t Space::sweep_span(std::uint32_t first_page) noexcept {
  if (poison_freed_) poison_white_objects(first_page);
  using Marks [[gnu::vector_size(16), gnu::may_alias]] = Mark;
  static_assert(kMarksPerPage / sizeof(Marks) < 256, "a lane's count must fit a byte");
  auto* marks = reinterpret_cast<Marks*>(map_.marks_of_span(first_page));
  const std::size_t count = (span_at(first_page).objects + sizeof(Marks) - 1) / sizeof(Marks);
  const Mark black = sweep_colour_;
  Marks survivors{};
  for (std::size_t index = 0; index < count; ++index) {
    marks[index] &= black;  // Each colour is one bit.
    survivors -= reinterpret_cast<Marks>(marks[index] == black);
  }
  std::uint32_t sum = 0;
  for (std::size_t lane = 0; lane < sizeof(Marks); ++lane) sum += survivors[lane];
  return sum;
}

void Space::poison_white_objects(std::uint32_t first_page) noexcept {
  const std::size_t bytes = map_.pages[first_page].object_bytes;
  const Mark* marks = map_.marks_of_span(first_page);
  for (std::uint32_t index = 0; index < span_at(first_page).objects; ++index) {
    if (marks[index] != other_colour(sweep_colour_)) continue;
    std::memset(map_.start_of_page(first_page) + index * bytes, kPoison, bytes);
  }
}

void Space::end_cycle() noexcept {
  TARE_PROBE(gc__sweep_end);
  TARE_PROBE(gc__end);
  ended_.fetch_add(1, std::memory_order_release);
}

}  // namespace tare::gc
