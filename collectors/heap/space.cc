#include "collectors/heap/space.h"

#include "collectors/heap/bins.h"

namespace tare::gc {
namespace {

constexpr std::uint32_t kPagesPerChunk = kChunkBytes / kPageBytes;

bool is_packed_bin(std::uint32_t bin, const Layout* layout) noexcept {
  return layout != nullptr ? is_packed(*layout) : bin >= kFirstPackedPointerFreeBin;
}

std::uint32_t first_pointer_of(const Layout* layout) noexcept {
  if (layout == nullptr) return 0;
  if (layout->fixed_pointers == 0) return layout->fixed_bytes;
  return static_cast<std::uint32_t>(std::countr_zero(layout->fixed_pointers) * kWordBytes);
}

}  // namespace

std::uint32_t Space::pages_within(std::uint64_t limit_bytes) noexcept {
  constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 40;
  return static_cast<std::uint32_t>(Reservation::affordable(std::min(limit_bytes, kMostBytes)) /
                                    kCommittedBytesPerPage);
}

Space::Space(std::uint64_t limit_bytes, bool poison_freed, Ledger& ledger)
    : capacity_pages_(pages_within(limit_bytes)),
      poison_freed_(poison_freed),
      ledger_(ledger),
      objects_(capacity_pages_ * kPageBytes, Reservation::Pages::kHuge),
      marks_(capacity_pages_ * kMarksPerPage, Reservation::Pages::kHuge),
      pages_(capacity_pages_ * sizeof(PageInfo)),
      spans_(capacity_pages_ * sizeof(Span)),
      span_numbers_(capacity_pages_ * sizeof(std::uint32_t) * 2),
      map_{objects_.as<std::byte>(), pages_.as<PageInfo>(), marks_.as<Mark>()},
      young_spans_(span_numbers_.as<std::uint32_t>()),
      spans_to_sweep_(young_spans_ + capacity_pages_),
      object_residency_(objects_, capacity_pages_ * kPageBytes),
      mark_residency_(marks_, capacity_pages_ * kMarksPerPage) {}

HeapUsage Space::usage() const noexcept {
  const std::uint64_t released_bytes =
      object_residency_.released_bytes() + mark_residency_.released_bytes();
  const std::uint64_t touched_bytes = touched_pages() * kCommittedBytesPerPage;
  return {.live_bytes = live_bytes_.load(std::memory_order_relaxed),
          .used_bytes = used_bytes(),
          .committed_bytes = touched_bytes - std::min(touched_bytes, released_bytes)};
}

bool Space::holds_packed_structs(const PageInfo& page) const noexcept {
  return is_packed_bin(span_at(page.first_page).bin, page.layout);
}

std::optional<SpanGrant> Space::take_span(const SpanShape& shape, Growth growth) {
  std::uint32_t pages = span_pages_for(shape.object_bytes);
  std::unique_lock lock(mutex_);
  if (shape.bin >= lists_.size()) lists_.resize(shape.bin + 1);
  for (const bool young : {true, false}) {  // A young span is likelier to be in a cache.
    SpanList& list = list_of(shape.bin, young);
    if (list.size == 0) continue;
    const std::uint32_t first = list.first;
    list.first = span_at(first).next;
    --list.size;
    use_pages(first, span_at(first).pages);
    if (!young) add_young_span(first);
    return SpanGrant{.first_page = first, .objects = span_at(first).objects, .empty = false};
  }
  std::optional<PageGrant> grant = take_pages_locked(pages, growth);
  if (!grant && growth == Growth::kAllowed) {
    // The free pages may all lie in short runs, and a span that wastes more is better than none.
    pages = static_cast<std::uint32_t>((shape.object_bytes + kPageBytes - 1) / kPageBytes);
    grant = take_pages_locked(pages, growth);
  }
  if (!grant) return std::nullopt;
  const std::uint32_t first = grant->first_page;
  add_young_span(first);
  lock.unlock();
  // The end of the last packed struct must lie in the span too: the next page may never be used.
  const std::size_t spare_bytes = is_packed_bin(shape.bin, shape.layout) ? 1 : 0;
  const auto objects =
      static_cast<std::uint32_t>((pages * kPageBytes - spare_bytes) / shape.object_bytes);
  for (std::uint32_t page = first; page < first + pages; ++page) describe_page(page, first, shape);
  publish(first, pages, objects, shape.bin);
  return SpanGrant{.first_page = first, .objects = objects, .empty = true};
}

void Space::give_back_span(std::uint32_t first_page) noexcept {
  const std::lock_guard lock(mutex_);
  push_on_list(first_page);
}

std::optional<PageGrant> Space::take_pages(std::uint32_t count, Growth growth) {
  const std::lock_guard lock(mutex_);
  return take_pages_locked(count, growth);
}

void Space::give_back_pages(PageRun pages) noexcept {
  const std::lock_guard lock(mutex_);
  free_pages(pages.first, pages.count);
}

void Space::describe_page(std::uint32_t page, std::uint32_t first_page,
                          const SpanShape& shape) noexcept {
  map_.pages[page] = {
      .layout = shape.layout,
      .object_bytes = shape.object_bytes,
      .reciprocal = shape.bin == 0 ? 0 : PageInfo::reciprocal_of(shape.object_bytes),
      .first_page = first_page,
      .first_pointer = first_pointer_of(shape.layout)};
}

void Space::publish_large(std::uint32_t first_page, std::uint32_t pages) noexcept {
  store_mark(map_.marks_of_span(first_page), colour_of_new());
  publish(first_page, pages, 1, 0);
  const std::lock_guard lock(mutex_);
  add_young_span(first_page);
}

void Space::publish(std::uint32_t first_page, std::uint32_t pages, std::uint32_t objects,
                    std::uint32_t bin) noexcept {
  Span& span = span_at(first_page);
  span.pages = pages;
  span.objects = objects;
  span.bin = bin;
  // A sweep in progress skips the span, whether it sees this colour or kFree. A pause orders this
  // store before any later sweep.
  span.swept_in.store(sweep_colour_, std::memory_order_relaxed);
}

Space::SpanList& Space::list_of(std::uint32_t bin, bool young) noexcept {
  SpanList& list = lists_[bin][young ? 1 : 0];
  const std::uint64_t sweep = young ? sweeps_begun_ : full_sweeps_begun_;
  if (list.sweep != sweep) list = {.sweep = sweep};
  return list;
}

void Space::add_young_span(std::uint32_t first_page) noexcept {
  span_at(first_page).is_young = true;
  young_spans_[young_span_count_++] = first_page;
}

void Space::push_on_list(std::uint32_t first_page) noexcept {
  Span& span = span_at(first_page);
  SpanList& list = list_of(span.bin, span.is_young);
  span.next = list.first;
  list.first = first_page;
  ++list.size;
  for (std::uint32_t page = first_page; page < first_page + span.pages; ++page) {
    if (span_at(page).use == Use::kTaken) span_at(page).use = Use::kListed;
  }
}

void Space::free_pages(std::uint32_t first_page, std::uint32_t count) noexcept {
  // Otherwise a stray pointer into one of these pages would find the marks of the next span to
  // start at `first_page`.
  for (std::uint32_t page = first_page + 1; page < first_page + count; ++page) {
    map_.pages[page].first_page = page;
  }
  page_allocator_.give_back(first_page, count);
}

std::optional<PageGrant> Space::take_pages_locked(std::uint32_t count, Growth growth) {
  if (growth == Growth::kNone) return std::nullopt;
  const std::optional<std::uint32_t> first =
      page_allocator_.take(count, growth == Growth::kAllowed ? capacity_pages_ : taken_end_);
  if (!first) return std::nullopt;
  use_pages(*first, count);
  const PageGrant grant{.first_page = *first, .dirty_pages = std::min(count, taken_end_ - *first)};
  if (*first + count > taken_end_) grow_to(*first + count);
  return grant;
}

void Space::grow_to(std::uint32_t end_page) noexcept {
  taken_end_ = end_page;
  touched_pages_.store(std::max(touched_pages(), end_page), std::memory_order_relaxed);
  // One cycle's peak is seldom more than an eighth above the last.
  const std::uint32_t lead = end_page / 8 / kPagesPerChunk * kPagesPerChunk;
  const std::uint32_t wanted_end = (end_page + lead) / kPagesPerChunk * kPagesPerChunk;
  if (lead == 0 || wanted_end == fault_end_) return;
  fault_end_ = wanted_end;
  has_grown_.store(true, std::memory_order_relaxed);
}

bool Space::fault_in_chunk(std::uint64_t most_bytes) noexcept {
  const std::lock_guard faulting(faulting_);
  std::unique_lock lock(mutex_);
  const std::uint32_t first = touched_pages();
  const std::uint32_t end =
      std::min((first / kPagesPerChunk + 1) * kPagesPerChunk, capacity_pages_);
  if (first == end || end > fault_end_ || end * kPageBytes > most_bytes) return false;
  object_residency_.use(first * kPageBytes, end * kPageBytes);
  mark_residency_.use(first * kMarksPerPage, end * kMarksPerPage);
  touched_pages_.store(end, std::memory_order_relaxed);
  lock.unlock();
  pages_.fault_in(first * sizeof(PageInfo), end * sizeof(PageInfo));
  spans_.fault_in(first * sizeof(Span), end * sizeof(Span));
  marks_.fault_in(first * kMarksPerPage, end * kMarksPerPage);
  objects_.fault_in(first * kPageBytes, end * kPageBytes);
  return true;
}

}  // namespace tare::gc
