// The part of Space that starts and ends a cycle. Sweeping touches only marks, never the objects.

#include <array>
#include <cstring>
#include <utility>

#include "collectors/heap/space.h"
#include "runtime/probes/probes.h"

namespace tare::gc {

void Space::begin_marking(Extent extent) noexcept {
  extent_ = extent;
  colours_.whiten(extent);
  used_before_marking_ = used_bytes();
  begun_.store(cycles_begun() + 1, std::memory_order_relaxed);
  ledger_.add(Ledger::kCycles, 1);
  if (extent == Extent::kYoung) ledger_.add(Ledger::kYoungCycles, 1);
  TARE_PROBE(gc__mark__begin);
}

void Space::begin_sweeping(std::uint64_t marked_bytes) noexcept {
  const bool full = extent_ == Extent::kFull;
  TARE_PROBE(gc__mark_end, marked_bytes, 0);
  TARE_PROBE(gc__sweep_begin, full ? 1 : 0);
  if (full) live_bytes_.store(marked_bytes, std::memory_order_relaxed);
  const std::uint64_t retired_bytes = retired_bytes_.exchange(0, std::memory_order_relaxed);
  const std::uint64_t kept_bytes = marked_bytes + (full ? 0 : old_bytes_ + retired_bytes);
  used_bytes_.store(kept_bytes + used_bytes() - used_before_marking_, std::memory_order_relaxed);
  old_bytes_ = makes_young_ ? kept_bytes : used_bytes();
  if (!is_futile(used_before_marking_, kept_bytes)) ++fruitful_cycles_;
  sweep_colour_ = colours_.old();
  ++sweeps_begun_;
  if (full) ++full_sweeps_begun_;
  std::swap(young_spans_, spans_to_sweep_);
  const std::uint32_t young_spans = std::exchange(young_span_count_, 0);
  const std::uint32_t pages = full ? touched_pages() : young_spans;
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

  const Ledger::BriefTimer timer(ledger_, Ledger::kSweepNs);
  struct Swept {
    std::uint32_t first_page;
    Survivors survivors;
  };
  std::array<Swept, kSweepBatchPages> to_file;
  std::size_t found = 0;
  const bool full = extent_ == Extent::kFull;
  for (std::uint32_t index = first; index < first + count; ++index) {
    const std::uint32_t page = full ? index : spans_to_sweep_[index];
    Span& span = span_at(page);
    const Mark unswept = sweep_colour_ ^ Colours::kOldPair;
    if (full && span.swept_in.load(std::memory_order_relaxed) != unswept) continue;
    const Survivors survivors = sweep_span(page);
    span.swept_in.store(survivors.count == 0 ? kFree : sweep_colour_, std::memory_order_relaxed);
    span.is_young = false;
    if (survivors.count < span.objects || survivors.any_young) to_file[found++] = {page, survivors};
  }
  if (found != 0) {
    const std::lock_guard lock(mutex_);
    while (found != 0) {  // Backwards, so that a list yields rising addresses.
      const auto [page, survivors] = to_file[--found];
      if (survivors.any_young) add_young_span(page);
      if (survivors.count == 0) {
        free_pages(page, span_at(page).pages);
      } else if (const std::uint32_t gaps = span_at(page).objects - survivors.count;
                 full ? gaps != 0 : gaps >= survivors.count) {
        push_on_list(page);
      } else if (!survivors.any_young) {
        retired_bytes_.fetch_add(gaps * map_.pages[page].object_bytes, std::memory_order_relaxed);
      }
    }
  }
  if (unswept_pages_.fetch_sub(count, std::memory_order_acq_rel) == count) end_cycle();
  return true;
}

// The write barrier may read a survivor's mark meanwhile, or add kRemembered to it. It sees the
// same colour either way, and losing that bit is harmless.
[[gnu::no_sanitize("thread")]] Space::Survivors Space::sweep_span(
    std::uint32_t first_page) noexcept {
  if (poison_freed_) poison_white_objects(first_page);
  using Marks [[gnu::vector_size(16), gnu::may_alias]] = Mark;
  static_assert(kMarksPerPage / sizeof(Marks) < 256, "a lane's count must fit a byte");
  auto* marks = reinterpret_cast<Marks*>(map_.marks_of_span(first_page));
  const std::size_t count = (span_at(first_page).objects + sizeof(Marks) - 1) / sizeof(Marks);
  const Mark black = colours_.black();
  Marks free_slots{};
  Marks seen{};
  for (std::size_t index = 0; index < count; ++index) {
    const Marks kept = marks[index] & black;
    marks[index] = kept;
    seen |= kept;
    free_slots -= reinterpret_cast<Marks>(kept == kFree);
  }
  Survivors survivors{.count = static_cast<std::uint32_t>(count * sizeof(Marks))};
  for (std::size_t lane = 0; lane < sizeof(Marks); ++lane) {
    survivors.count -= free_slots[lane];
    survivors.any_young |= (seen[lane] & Colours::kYoungPair) != 0;
  }
  return survivors;
}

void Space::poison_white_objects(std::uint32_t first_page) noexcept {
  const std::size_t bytes = map_.pages[first_page].object_bytes;
  Mark* marks = map_.marks_of_span(first_page);
  for (std::uint32_t index = 0; index < span_at(first_page).objects; ++index) {
    if ((load_mark(marks + index) & colours_.white()) == 0) continue;
    std::memset(map_.start_of_page(first_page) + index * bytes, kPoison, bytes);
  }
}

void Space::end_cycle() noexcept {
  TARE_PROBE(gc__sweep_end);
  TARE_PROBE(gc__end);
  ended_.fetch_add(1, std::memory_order_release);
}

}  // namespace tare::gc
