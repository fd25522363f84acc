// The memory that both collectors manage: spans, their marks, and the sweep.
//
// A cycle is begin_marking, begin_sweeping, then sweep_some until nothing is left to sweep. The
// first two are called in pauses and take constant time. Threads allocate only from spans that
// hold nothing for the sweep to free. New objects are black, and turn white when a later cycle
// begins.
//
// A full cycle sweeps every span. A young cycle sweeps only the young spans: those that a thread
// has taken since the last sweep began, or in which that sweep left young objects. It retires a
// span that is more than half full, and counts its gaps as used until the next full cycle.
// Otherwise young cycles would go on filling ever shorter gaps, each of which takes a trip to the
// slow path.
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <vector>

#include "collectors/heap/address_map.h"
#include "collectors/heap/ledger.h"
#include "collectors/heap/page_allocator.h"
#include "collectors/heap/residency.h"
#include "collectors/heap/waiting.h"
#include "runtime/mutators/pause_record.h"

namespace tare::gc {

// How far a request may spread the heap: to no free page, to those that have been used before, or
// to any.
enum class Growth : std::uint8_t { kNone, kReused, kAllowed };

// The unit in which memory goes back to the system. Releasing less than a chunk splits a huge page.
enum class Grain : std::uint8_t { kChunk, kSystemPage };

struct SpanShape {
  std::uint32_t bin;  // 0 for a large object.
  const Layout* layout;
  std::size_t object_bytes;
};

struct SpanGrant {
  std::uint32_t first_page;
  std::uint32_t objects;
  bool empty;
};

struct PageRun {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

struct PageGrant {
  std::uint32_t first_page;
  std::uint32_t dirty_pages;  // How many, from the first, may hold anything but zeroes.
};

class Space {
 public:
  static constexpr std::uint32_t kSweepBatchPages = 16;
  static constexpr int kPoison = 0xdb;

  // The limit covers the side tables too.
  Space(std::uint64_t limit_bytes, bool poison_freed, Ledger& ledger);

  const AddressMap& map() const noexcept { return map_; }
  const Colours& colours() const noexcept { return colours_; }
  Mark colour_of_new() const noexcept { return makes_young_ ? colours_.young() : colours_.old(); }
  // Whether new objects are young. Only then may the next cycle be a young one.
  bool makes_young() const noexcept { return makes_young_; }
  Extent extent() const noexcept { return extent_; }  // Of the last cycle to begin.
  // The part of used_bytes() that only a full cycle can free, if makes_young().
  std::uint64_t old_bytes() const noexcept { return old_bytes_; }
  std::uint64_t capacity_bytes() const noexcept { return capacity_pages_ * kPageBytes; }
  std::uint64_t used_bytes() const noexcept { return used_bytes_.load(std::memory_order_relaxed); }
  std::uint32_t touched_pages() const noexcept {
    return touched_pages_.load(std::memory_order_relaxed);
  }
  // Leaves out the side tables.
  std::uint64_t resident_bytes() const noexcept {
    const std::uint64_t released = object_residency_.released_bytes();
    return std::max(touched_pages() * kPageBytes, released) - released;
  }
  HeapUsage usage() const noexcept;
  bool is_black(const void* address) const noexcept {
    return (load_mark(map_.mark_of(address, map_.page_of(address))) & colours_.black()) != 0;
  }
  bool holds_packed_structs(const PageInfo& page) const noexcept;

  // Called by running mutators. The caller owns a span until it gives it back, or until the next
  // pause.
  std::optional<SpanGrant> take_span(const SpanShape& shape, Growth growth);
  void give_back_span(std::uint32_t first_page) noexcept;
  // A large object's pages are invisible to the collector, across any number of cycles, until
  // they are published.
  std::optional<PageGrant> take_pages(std::uint32_t count, Growth growth);
  void give_back_pages(PageRun pages) noexcept;
  void describe_page(std::uint32_t page, std::uint32_t first_page, const SpanShape& shape) noexcept;
  void publish_large(std::uint32_t first_page, std::uint32_t pages) noexcept;
  void count_allocation(std::int64_t bytes) noexcept {
    used_bytes_.fetch_add(static_cast<std::uint64_t>(bytes), std::memory_order_relaxed);
    ledger_.add(Ledger::kAllocatedBytes, static_cast<std::uint64_t>(bytes));
  }

  // Called in a pause, after every Allocator has dropped its spans. begin_marking needs idle().
  void begin_marking(Extent extent = Extent::kFull) noexcept;
  void begin_sweeping(std::uint64_t marked_bytes) noexcept;
  // Called just after begin_sweeping, in the same pause. It may turn on only after a full cycle.
  void set_makes_young(bool makes_young) noexcept { makes_young_ = makes_young; }

  // Any thread. Sweeps a batch, or returns false if none is left to claim.
  bool sweep_some() noexcept;
  bool has_pages_to_sweep() const noexcept {
    const std::uint64_t range = sweep_range_.load(std::memory_order_relaxed);
    return static_cast<std::uint32_t>(range) != range >> 32;
  }

  // Whether the heap has grown since the last call, so that fault_in_chunk has more to do.
  bool take_growth() noexcept {
    return has_grown_.load(std::memory_order_relaxed) &&
           has_grown_.exchange(false, std::memory_order_relaxed);
  }
  // Has the system supply the next chunk that a growing heap will need, if that lies below
  // `most_bytes`, so that no mutator waits for it. Returns whether it did. Any thread may call it.
  bool fault_in_chunk(std::uint64_t most_bytes) noexcept;

  // Flags as idle every page that is free now, or whose span waits in a bin's list. A page stays
  // idle until it is taken. Any thread may call it.
  void note_idle_pages() noexcept;
  // Releases the highest run of idle, object-free memory under the offset `below`, searching one
  // chunk at most, and returns its size. Lowers `below`, which reaches 0 when all is done.
  std::size_t release_idle_run(std::size_t& below, Grain grain) noexcept;

  std::uint64_t cycles_begun() const noexcept { return begun_.load(std::memory_order_relaxed); }
  // Acquires what the sweepers did.
  std::uint64_t cycles_ended() const noexcept { return ended_.load(std::memory_order_acquire); }
  bool idle() const noexcept { return cycles_ended() == cycles_begun(); }
  // Whether a collection freed so little of a full heap that it is not worth repeating.
  bool is_futile(std::uint64_t used_bytes, std::uint64_t live_bytes) const noexcept {
    return used_bytes < live_bytes + capacity_bytes() / 64;
  }
  // These three are for running mutators.
  std::uint64_t fruitful_cycles() const noexcept { return fruitful_cycles_; }
  std::uint64_t cycles_marked() const noexcept { return sweeps_begun_; }
  bool sweeping() const noexcept { return cycles_ended() != sweeps_begun_; }
  // Any thread may call it. Once it is 0, the page allocator has every page that the sweep freed.
  std::uint32_t unswept_pages() const noexcept {
    return unswept_pages_.load(std::memory_order_acquire);
  }

 private:
  // No thread allocates in a page that is kListed or kIdle without taking mutex_ first.
  enum class Use : std::uint8_t { kTaken, kListed, kIdle };

  // One for each page. All but `use` matter only at a span's first page.
  struct Span {
    // The old colour as of the span's last sweep, or its making; kFree where no span starts.
    std::atomic<Mark> swept_in;
    Use use;  // Of this page, whether a span starts here or not. Guarded by mutex_.
    bool is_young;
    std::uint32_t pages;
    std::uint32_t objects;
    std::uint32_t bin;
    std::uint32_t next;  // In its bin's list.
  };
  // Spans of one bin that have free slots. A bin has a list of young spans and one of the others.
  // A list counts as empty once a sweep has begun that covers its spans.
  struct SpanList {
    std::uint64_t sweep;
    std::uint32_t first;
    std::uint32_t size;
  };
  struct Survivors {
    std::uint32_t count;
    bool any_young;
  };

  static constexpr std::size_t kCommittedBytesPerPage =
      kPageBytes + kMarksPerPage + sizeof(PageInfo) + sizeof(Span) + 2 * sizeof(std::uint32_t);

  static std::uint32_t pages_within(std::uint64_t limit_bytes) noexcept;
  Span& span_at(std::uint32_t page) const noexcept { return spans_.as<Span>()[page]; }
  void publish(std::uint32_t first_page, std::uint32_t pages, std::uint32_t objects,
               std::uint32_t bin) noexcept;
  // These need mutex_.
  void use_pages(std::uint32_t first_page, std::uint32_t count) noexcept;
  void free_pages(std::uint32_t first_page, std::uint32_t count) noexcept;
  bool is_idle_block(std::size_t offset) const noexcept;
  void release_marks(std::uint32_t first_page, std::uint32_t end_page) noexcept;
  SpanList& list_of(std::uint32_t bin, bool young) noexcept;
  void add_young_span(std::uint32_t first_page) noexcept;
  void push_on_list(std::uint32_t first_page) noexcept;
  std::optional<PageGrant> take_pages_locked(std::uint32_t count, Growth growth);
  void grow_to(std::uint32_t end_page) noexcept;

  // Frees the white objects.
  Survivors sweep_span(std::uint32_t first_page) noexcept;
  void poison_white_objects(std::uint32_t first_page) noexcept;
  void end_cycle() noexcept;

  const std::uint32_t capacity_pages_;
  const bool poison_freed_;
  Ledger& ledger_;
  Reservation objects_, marks_, pages_, spans_, span_numbers_;
  const AddressMap map_;

  // Written only in pauses.
  Colours colours_;
  Mark sweep_colour_ = colours_.old();  // Lags that during marking.
  Extent extent_ = Extent::kFull;
  bool makes_young_ = false;
  // The two halves of span_numbers_, which swap as each sweep begins. Both hold first pages.
  std::uint32_t* young_spans_;
  std::uint32_t* spans_to_sweep_;
  std::uint64_t sweeps_begun_ = 0;
  std::uint64_t full_sweeps_begun_ = 0;
  std::uint64_t old_bytes_ = 0;
  std::uint64_t fruitful_cycles_ = 0;
  std::uint64_t used_before_marking_ = 0;
  std::atomic<std::uint64_t> live_bytes_{0};
  std::atomic<std::uint64_t> begun_{0};

  alignas(kCacheLineBytes) std::atomic<std::uint64_t> used_bytes_{0};

  alignas(kCacheLineBytes) BriefMutex mutex_;  // Guards those below.
  PageAllocator page_allocator_;
  std::uint32_t taken_end_ = 0;  // No page from here on has ever been taken.
  std::uint32_t fault_end_ = 0;  // Where fault_in_chunk stops.
  std::atomic<std::uint32_t> touched_pages_{0};
  std::atomic<bool> has_grown_{false};
  std::uint32_t young_span_count_ = 0;
  std::vector<std::array<SpanList, 2>> lists_;  // Indexed by bin.
  Residency object_residency_, mark_residency_;
  std::mutex faulting_;  // Held through fault_in_chunk, and taken before mutex_.

  // The low 32 bits count the pages that sweepers have claimed, and the high 32 are how many there
  // are. In a young sweep they count entries of spans_to_sweep_.
  alignas(kCacheLineBytes) std::atomic<std::uint64_t> sweep_range_{0};
  std::atomic<std::uint32_t> unswept_pages_{0};
  std::atomic<std::uint64_t> retired_bytes_{0};  // By the last sweep.
  std::atomic<std::uint64_t> ended_{0};
};

}  // namespace tare::gc
