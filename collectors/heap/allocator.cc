#include "collectors/heap/allocator.h"

#include <cstring>
#include <utility>

#include "runtime/probes/probes.h"
#include "tare/collector.h"

namespace tare::gc {
namespace {

// How many pages may be swept for each page needed before the heap grows instead.
constexpr std::size_t kSweptPagesPerPage = 256;
constexpr unsigned kMostFutileCollections = 3;
// The most collections for one request, in case other threads take what each collection frees.
constexpr unsigned kMostCollections = 16;

constexpr std::size_t kMostPrefetchedBytes = 1024;

void prefetch_to_write(const void* start, std::size_t bytes) noexcept {
  for (std::size_t offset = 0; offset < bytes; offset += kCacheLineBytes) {
    __builtin_prefetch(static_cast<const std::byte*>(start) + offset, 1);
  }
}

}  // namespace

Allocator::Allocator(Core& core, MutatorThread& thread)
    : cache_memory_(kTabledBins * sizeof(Cache), Reservation::Pages::kSparse),
      caches_(cache_memory_.as<Cache>()),
      core_(core),
      space_(core.space_),
      thread_(thread) {
  thread_.collector_state = this;
  if (core_.verify_ == Core::Verify::kSafepoints) {
    thread_.at_every_safepoint([](MutatorThread& self) { of(self)->collect(); });
  }
}

Allocator::~Allocator() {
  thread_.at_every_safepoint(nullptr);
  thread_.collector_state = nullptr;
  const AddressMap& map = space_.map();
  for (const Cache* in_use : caches_in_use_) {
    const Cache& cache = *in_use;
    if (cache.objects == 0) continue;
    const auto unused_bytes = static_cast<std::size_t>(cache.limit - cache.cursor);
    const PageInfo& page = map.pages[cache.first_page];
    if (unused_bytes != 0) {
      fill_marks(map.mark_of(cache.cursor, page), unused_bytes / page.object_bytes, kFree);
    }
    unreported_bytes_ -= static_cast<std::int64_t>(unused_bytes);
    space_.give_back_span(cache.first_page);
  }
  report_allocation();
}

void Allocator::release_memory() noexcept {
  core_.pool_.free_spare_packets();
  space_.note_idle_pages();
  for (std::size_t below = space_.touched_pages() * kPageBytes; below != 0;) {
    space_.release_idle_run(below, Grain::kSystemPage);
    thread_.safepoint();
  }
}

void Allocator::drop_spans() noexcept {
  for (Cache* cache : caches_in_use_) *cache = {};
  caches_in_use_.clear();
  report_allocation();
}

void Allocator::report_allocation() noexcept {
  space_.count_allocation(unreported_bytes_);
  unreported_bytes_ = 0;
}

void* Allocator::refill(const Layout& layout, BinNumber& bin, std::size_t slot_bytes) {
  if (bin.number.load(std::memory_order_relaxed) == 0) assign_bin(bin, layout, slot_bytes);
  return refill({bin.number.load(std::memory_order_relaxed), &layout, slot_bytes});
}

void* Allocator::refill(const SpanShape& shape) {
  thread_.safepoint();
  constexpr auto kPacedBytes = static_cast<std::int64_t>(kRunBytes / 2);
  // The first refill paces too, or threads that each allocate very little would never start a
  // cycle.
  if (!std::exchange(has_paced_, true) || unreported_bytes_ >= kPacedBytes) {
    const auto bytes = static_cast<std::size_t>(std::max(unreported_bytes_, kPacedBytes));
    report_allocation();
    pace(bytes);
  }
  Cache& cache = shape.bin < kTabledBins ? caches_[shape.bin] : untabled_caches_[shape.bin];
  // The cache may still hold a run: one left by an equal layout, or that of a bin past kTabledBins,
  // which always comes here.
  while (cache.cursor == cache.limit && !take_run(cache, shape.object_bytes)) {
    cache = {.listed = cache.listed};
    std::optional<SpanGrant> span;
    find_room(shape.object_bytes, [&](Growth growth) {
      span = space_.take_span(shape, growth);
      return span.has_value();
    });
    if (!cache.listed) caches_in_use_.push_back(&cache);
    cache = {.first_page = span->first_page,
             .objects = span->objects,
             .rest_is_free = span->empty,
             .listed = true};
    if (!span->empty) {
      Mark* marks = space_.map().marks_of_span(span->first_page);
      prefetch_to_write(marks, span->objects);
      cache.next_index = cache.free_slots.first_free(marks, 0, span->objects);
    }
  }
  std::byte* object = cache.cursor;
  cache.cursor += shape.object_bytes;
  return object;
}

bool Allocator::take_run(Cache& cache, std::size_t object_bytes) noexcept {
  const AddressMap& map = space_.map();
  Mark* marks = map.marks_of_span(cache.first_page);
  std::uint32_t first = cache.next_index;
  if (first == cache.objects) return false;
  const auto most = static_cast<std::uint32_t>(kRunBytes * map.pages[cache.first_page].reciprocal >>
                                               PageInfo::kReciprocalShift);
  std::uint32_t end = std::min(cache.objects, first + std::max(most, 1U));
  if (!cache.rest_is_free) end = cache.free_slots.first_occupied(marks, first, end);
  if (core_.verify_ == Core::Verify::kSafepoints) [[unlikely]] {
    // The run is one slot, so that the next allocation is a safepoint too. It is seldom a slot just
    // freed, so that a stale address finds poison. The search starts two slots later in each cycle,
    // so that the verifier doesn't take a stale address for the end of the object before it.
    const auto from = static_cast<std::uint32_t>(2 * space_.cycles_begun() % cache.objects);
    const std::uint32_t later =
        cache.free_slots.first_free(marks, std::max(first, from), cache.objects);
    if (later != cache.objects) first = later;
    end = first + 1;
  }

  const std::size_t bytes = (end - first) * object_bytes;
  cache.next_index = end;
  if (!cache.rest_is_free) {
    // The next run is likely to be as long as this one, and too short for the hardware to prefetch.
    cache.next_index = cache.free_slots.first_free(marks, end, cache.objects);
    if (cache.next_index != cache.objects) {
      prefetch_to_write(map.start_of_page(cache.first_page) + cache.next_index * object_bytes,
                        std::min(bytes, kMostPrefetchedBytes) + 1);
    }
  }
  cache.cursor = map.start_of_page(cache.first_page) + first * object_bytes;
  cache.limit = cache.cursor + bytes;
  fill_marks(marks + first, end - first, space_.colour_of_new());
  std::memset(cache.cursor, 0, bytes);
  unreported_bytes_ += static_cast<std::int64_t>(bytes);
  return true;
}

void* Allocator::allocate_large(const Layout* layout, std::size_t bytes) {
  if (bytes >= space_.capacity_bytes()) throw OutOfMemory();
  const SpanShape shape{0, layout, (bytes + kWordBytes - 1) / kWordBytes * kWordBytes};
  // Every address in these pages resolves to the object. They include the address one past its end.
  const auto pages = static_cast<std::uint32_t>(bytes / kPageBytes + 1);
  thread_.safepoint();
  pace(bytes);
  std::optional<PageGrant> grant;
  find_room(bytes, [&](Growth growth) {
    grant = space_.take_pages(pages, growth);
    return grant.has_value();
  });
  const std::uint32_t first = grant->first_page;
  unpublished_ = {first, pages};
  std::byte* object = space_.map().start_of_page(first);
  for (std::uint32_t page = 0; page < pages; ++page) {
    space_.describe_page(first + page, first, shape);
    if (const std::size_t done = page * kPageBytes; page < grant->dirty_pages) {
      std::memset(object + done, 0, std::min(kPageBytes, shape.object_bytes - done));
    }
    thread_.safepoint();
  }
  space_.publish_large(first, pages);
  unpublished_ = {};
  space_.count_allocation(static_cast<std::int64_t>(shape.object_bytes));
  return object;
}

void Allocator::find_room(std::size_t bytes, FunctionRef<bool(Growth)> take) {
  const Ledger::Delay delay(core_.ledger_);
  // Read before each attempt. After a failed attempt, another thread's cycle may have emptied the
  // heap already, which would make this thread's collection seem futile.
  std::uint64_t used_at_attempt = 0;
  const auto attempt = [&] {
    used_at_attempt = space_.used_bytes();
    return take_without_collecting(bytes, take);
  };
  const bool found = attempt();
  if (space_.take_growth()) core_.scavenger_.follow_growth();
  if (found) return;
  const Stall stall;
  if (finish_marking_for_room(bytes) && attempt()) return;
  if (std::exchange(fruitful_cycles_seen_, space_.fruitful_cycles()) != space_.fruitful_cycles()) {
    futile_collections_ = 0;
  }
  for (unsigned collections = 0; collections < kMostCollections; ++collections) {
    report_allocation();
    const std::uint64_t used_before = std::max(used_at_attempt, space_.used_bytes());
    collect();
    const bool futile = space_.is_futile(used_before, space_.usage().live_bytes);
    futile_collections_ = futile ? futile_collections_ + 1 : 0;
    // Going on would mean a whole collection for every few allocations.
    if (futile_collections_ == kMostFutileCollections) break;
    if (attempt()) return;
  }
  futile_collections_ = 0;
  throw OutOfMemory();
}

bool Allocator::take_without_collecting(std::size_t bytes, FunctionRef<bool(Growth)> take) {
  if (space_.has_pages_to_sweep() && take(Growth::kNone)) return true;
  const std::size_t most_swept = (bytes / kPageBytes + 1) * kSweptPagesPerPage;
  for (std::size_t swept = 0; swept < most_swept; swept += Space::kSweepBatchPages) {
    // Sweep first, because a sweep finds the spans that are partly full. Taking free pages while
    // those lie unswept would spread a few survivors over every page.
    const bool swept_more = sweep_some();
    if (take(Growth::kReused)) return true;
    if (!swept_more) break;
    thread_.safepoint();
  }
  for (;;) {
    const bool more_to_come = space_.sweeping();
    if (take(Growth::kAllowed)) return true;
    if (!more_to_come) return false;
    help_sweep();
  }
}

Allocator::Stall::Stall() noexcept { TARE_PROBE(gc__stall__begin); }
Allocator::Stall::~Stall() { TARE_PROBE(gc__stall__end); }

bool Allocator::sweep_some() noexcept {
  if (!space_.has_pages_to_sweep()) return false;
  TARE_PROBE(gc__lazy__sweep__begin);
  const bool swept = space_.sweep_some();
  TARE_PROBE(gc__lazy__sweep__end);
  return swept;
}

void Allocator::help_sweep() noexcept {
  const std::uint64_t ended = space_.cycles_ended();
  if (sweep_some() || !space_.sweeping()) return thread_.safepoint();
  const BlockingRegion waiting(thread_);
  await_briefly([&] { return space_.cycles_ended() != ended; });
}

}  // namespace tare::gc
