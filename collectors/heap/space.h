// The memory that both collectors manage: spans, their marks, and the sweep.
//
// A cycle is begin_marking, begin_sweeping, then sweep_some until every page has been swept. The
// first two are called in pauses and take constant time. Threads allocate only from spans that
// have been swept since marking last ended, and always in the current colour: that is black
// during marking, and turns white when the next cycle begins.
#pragma once

#include <atomic>
#include <optional>

#include "collectors/heap/address_map.h"
#include "collectors/heap/ledger.h"
#include "collectors/heap/page_allocator.h"
#include "collectors/heap/reservation.h"
#include "collectors/heap/waiting.h"
#include "runtime/mutators/pause_record.h"

namespace tare::gc {

// Whether a request may take pages that have never been used.
enum class Growth : std::uint8_t { kForbidden, kAllowed };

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

struct PageGrant {
  std::uint32_t first_page;
  std::uint32_t dirty_pages;  // How many, from the first, may hold anything but zeroes.
};

class Space {
 public:
  static constexpr std::uint32_t kSweepBatchPages = 32;
  static constexpr int kPoison = 0xdb;

  // The limit covers the side tables too; 0 means the machine's memory.
  Space(std::uint64_t limit_bytes, bool poison_freed, Ledger& ledger);

  const AddressMap& map() const noexcept { return map_; }
  Mark colour() const noexcept { return colour_; }
  std::uint64_t capacity_bytes() const noexcept { return capacity_pages_ * kPageBytes; }
  std::uint64_t used_bytes() const noexcept { return used_bytes_.load(std::memory_order_relaxed); }
  std::uint32_t touched_pages() const noexcept {
    return touched_pages_.load(std::memory_order_relaxed);
  }
  std::uint32_t resident_pages() const noexcept {
    const std::uint32_t released = released_chunks_.load(std::memory_order_relaxed) * kChunkPages;
    return std::max(touched_pages(), released) - released;
  }
  HeapUsage usage() const noexcept;
  bool is_black(const void* address) const noexcept {
    return load_mark(map_.mark_of(address, map_.page_of(address))) == colour_;
  }

  // For running mutators. A span is the caller's until it gives it back or the next pause.
  std::optional<SpanGrant> take_span(const SpanShape& shape, Growth growth);
  void give_back_span(std::uint32_t first_page) noexcept;
  // A large object's pages are invisible to the collector, across any number of cycles, until
  // they are published.
  std::optional<PageGrant> take_pages(std::uint32_t count, Growth growth);
  void describe_page(std::uint32_t page, std::uint32_t first_page, const SpanShape& shape) noexcept;
  void publish_large(std::uint32_t first_page, std::uint32_t pages) noexcept;
  void count_allocation(std::int64_t bytes) noexcept {
    used_bytes_.fetch_add(static_cast<std::uint64_t>(bytes), std::memory_order_relaxed);
  }

  // In a pause, after every Allocator has dropped its spans. Marking needs idle().
  void begin_marking() noexcept;
  void begin_sweeping(std::uint64_t marked_bytes) noexcept;

  // Any thread. Sweeps a batch, or returns false if none is left to claim.
  bool sweep_some() noexcept;
  bool has_pages_to_sweep() const noexcept {
    const std::uint64_t range = sweep_range_.load(std::memory_order_relaxed);
    return static_cast<std::uint32_t>(range) != range >> 32;
  }

  // Any thread. A chunk that is free now is idle until any of it is taken.
  void note_free_chunks() noexcept;
  // Gives the highest idle chunk back to the system. False if there is none.
  bool release_idle_chunk() noexcept;

  std::uint64_t cycles_begun() const noexcept { return begun_.load(std::memory_order_relaxed); }
  // Acquires what the sweepers did.
  std::uint64_t cycles_ended() const noexcept { return ended_.load(std::memory_order_acquire); }
  bool idle() const noexcept { return cycles_ended() == cycles_begun(); }
  // Whether a collection frees too little of a full heap to be worth repeating.
  bool is_futile(std::uint64_t used_bytes, std::uint64_t live_bytes) const noexcept {
    return used_bytes < live_bytes + capacity_bytes() / 64;
  }
  // These three are for running mutators.
  std::uint64_t fruitful_cycles() const noexcept { return fruitful_cycles_; }
  std::uint64_t cycles_marked() const noexcept { return sweeps_begun_; }
  bool sweeping() const noexcept { return cycles_ended() != sweeps_begun_; }
  // For any thread. Once this is false, every page that the sweep freed has been given back.
  bool has_unswept_pages() const noexcept {
    return unswept_pages_.load(std::memory_order_acquire) != 0;
  }

 private:
  // Indexed by first page.
  struct Span {
    // The colour in which the span was last swept or made; kFree where no span starts.
    std::atomic<Mark> swept_in;
    std::uint32_t pages;
    std::uint32_t objects;
    std::uint32_t bin;
    std::uint32_t next;  // In its bin's list.
  };
  // The spans of a bin that have free slots. A list from an earlier sweep counts as empty.
  struct SpanList {
    std::uint64_t sweep;
    std::uint32_t first;
    std::uint32_t size;
  };

  enum class Chunk : std::uint8_t { kUsed, kIdle, kReleased };

  static constexpr std::size_t kCommittedBytesPerPage =
      kPageBytes + kMarksPerPage + sizeof(PageInfo) + sizeof(Span);

  static std::uint32_t pages_within(std::uint64_t limit_bytes) noexcept;
  Span& span_at(std::uint32_t page) const noexcept { return spans_.as<Span>()[page]; }
  void publish(std::uint32_t first_page, std::uint32_t pages, std::uint32_t objects,
               std::uint32_t bin) noexcept;
  // These need mutex_.
  Chunk& chunk_at(std::uint32_t chunk) const noexcept { return chunks_.as<Chunk>()[chunk]; }
  void use_chunks(std::uint32_t first_page, std::uint32_t pages) noexcept;
  // Whether all the chunks whose marks share a huge page with this one's are released.
  bool group_is_released(std::uint32_t chunk) const noexcept;
  SpanList& list_of(std::uint32_t bin) noexcept;
  void push_on_list(std::uint32_t first_page) noexcept;
  std::optional<PageGrant> take_pages_locked(std::uint32_t count, Growth growth);

  // Frees the white objects, and returns how many survive.
  std::uint32_t sweep_span(std::uint32_t first_page) noexcept;
  void poison_white_objects(std::uint32_t first_page) noexcept;
  void end_cycle() noexcept;

  const std::uint32_t capacity_pages_;
  const bool poison_freed_;
  Ledger& ledger_;
  Reservation objects_, marks_, pages_, spans_, lists_, chunks_;
  const AddressMap map_;

  // Written only in pauses.
  Mark colour_ = kFirstColour;
  Mark sweep_colour_ = kFirstColour;  // Lags colour_ during marking.
  std::uint64_t sweeps_begun_ = 0;
  std::uint64_t fruitful_cycles_ = 0;
  std::uint64_t used_before_marking_ = 0;
  std::atomic<std::uint64_t> live_bytes_{0};
  std::atomic<std::uint64_t> begun_{0};

  alignas(kCacheLineBytes) std::atomic<std::uint64_t> used_bytes_{0};

  alignas(kCacheLineBytes) BriefMutex mutex_;  // Guards those below, the lists and the chunks.
  PageAllocator page_allocator_;
  std::atomic<std::uint32_t> touched_pages_{0};
  std::atomic<std::uint32_t> released_chunks_{0};
  std::atomic<std::uint32_t> released_groups_{0};
  std::uint32_t idle_below_ = 0;  // No chunk from this one up is idle.

  // Pages from 0 to the low half have been claimed for sweeping; the high half is where to stop.
  alignas(kCacheLineBytes) std::atomic<std::uint64_t> sweep_range_{0};
  std::atomic<std::uint32_t> unswept_pages_{0};
  std::atomic<std::uint64_t> ended_{0};
};

}  // namespace tare::gc
