// One thread's allocator. For each bin it holds a span, and within that span a run of adjacent free
// slots. A run is zeroed and marked all at once, and the fast path hands it out by bumping a
// pointer.
#pragma once

#include <unordered_map>
#include <vector>

#include "collectors/heap/bins.h"
#include "collectors/heap/core.h"
#include "collectors/heap/free_slots.h"
#include "runtime/base/function_ref.h"
#include "runtime/mutators/mutator_thread.h"

namespace tare::gc {

class Allocator {
 public:
  // A run is small enough to stay in the L1 cache between zeroing and use. This is also how many
  // bytes a thread allocates between polling for safepoints and consulting its collector.
  static constexpr std::size_t kRunBytes = std::size_t{8} << 10;

  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;

  template <const Layout& kLayout>
  [[gnu::always_inline]] void* allocate(std::size_t bytes) {
    return allocate_in_bins(kLayout, bins_of<kLayout>.data(), bytes);
  }
  // Also serves a layout that is made at run time. `bins` is an array like bins_of, and both it and
  // the layout must outlive the collector.
  [[gnu::always_inline]] void* allocate_in_bins(const Layout& layout, BinNumber* bins,
                                                std::size_t bytes) {
    const bool has_pointers = layout.has_pointers();
    if (bytes >= kMostSmallBytes) [[unlikely]] {
      return allocate_large(has_pointers ? &layout : nullptr, bytes);
    }
    const bool one_bin = has_pointers && layout.element_bytes == 0;
    const bool packed = is_packed(layout);
    const std::uint32_t size_class = one_bin ? 0 : size_class_of(packed ? bytes - 1 : bytes);
    const std::size_t slot_bytes =
        one_bin ? bytes + (packed ? 0 : kWordBytes) : bytes_of_class(size_class);
    const std::uint32_t bin =
        has_pointers ? bins[size_class].in_table.load(std::memory_order_relaxed)
                     : (packed ? kFirstPackedPointerFreeBin : kFirstPointerFreeBin) + size_class;
    Cache& cache = caches_[bin];
    std::byte* object = cache.cursor;
    if (object == cache.limit) [[unlikely]] {
      if (has_pointers) return refill(layout, bins[size_class], slot_bytes);
      return refill({bin, nullptr, slot_bytes});
    }
    cache.cursor = object + slot_bytes;
    return object;
  }

  // Returns after a whole cycle that began after the call.
  virtual void collect() = 0;
  void release_memory() noexcept;

  void* start_of(void* address) const noexcept {
    return space_.map().start_of_object(address, space_.map().page_of(address));
  }
  void init_weak(void** cell, void* target) { core_.references_.add_weak(cell, target); }
  void add_finalizer(void* object, const Finalizer& finalizer) {
    core_.references_.add_finalizer({object, finalizer});
  }

  // Gives up this thread's spans. Any thread may call it, in a pause. The sweep finds the spans
  // again, and reclaims their unused runs.
  void drop_spans() noexcept;
  // The pages of a large object that this thread is still zeroing, if any. The thread must be
  // stopped.
  PageRun unpublished_pages() const noexcept { return unpublished_; }

  // The thread's allocator, or null while it has none.
  static Allocator* of(const MutatorThread& thread) noexcept {
    return static_cast<Allocator*>(thread.collector_state);
  }

 protected:
  Allocator(Core& core, MutatorThread& thread);
  ~Allocator();

  // Lets the collector start or assist a cycle before about `bytes` more are allocated. A
  // safepoint.
  virtual void pace(std::size_t bytes) = 0;
  // Called when the heap is full. Finishes any marking under way, and returns whether there was
  // one.
  virtual bool finish_marking_for_room(std::size_t bytes) = 0;

  // Lives while an allocation waits for a cycle to free memory.
  class Stall {
   public:
    Stall() noexcept;
    ~Stall();
    Stall(const Stall&) = delete;
    Stall& operator=(const Stall&) = delete;
  };

  // Sweeps a batch, or returns false if none is left to claim.
  bool sweep_some() noexcept;
  // Sweeps a batch or, if other threads hold the last batches, waits for them. A safepoint.
  void help_sweep() noexcept;
  void sweep_until_ended(std::uint64_t cycle) noexcept {
    while (space_.cycles_ended() < cycle) help_sweep();
  }
  MutatorThread& thread() const noexcept { return thread_; }

 private:
  struct alignas(kCacheLineBytes) Cache {
    std::byte* cursor;
    std::byte* limit;
    std::uint32_t first_page;
    std::uint32_t next_index;  // Where the next run starts.
    std::uint32_t objects;     // The span's number of slots; 0 if there is no span.
    bool rest_is_free;
    bool listed;  // Whether this is in caches_in_use_.
    FreeSlots free_slots;
  };

  void* refill(const Layout& layout, BinNumber& bin, std::size_t slot_bytes);
  void* refill(const SpanShape& shape);
  bool take_run(Cache& cache, std::size_t object_bytes) noexcept;
  void* allocate_large(const Layout* layout, std::size_t bytes);
  // Sweeps, grows the heap and collects, in that order, until `take` succeeds, and passes no
  // safepoint after that. Throws OutOfMemory.
  void find_room(std::size_t bytes, FunctionRef<bool(Growth)> take);
  bool take_without_collecting(std::size_t bytes, FunctionRef<bool(Growth)> take);
  void report_allocation() noexcept;

  Reservation cache_memory_;
  Cache* const caches_;  // Indexed by bin, below kTabledBins.
  Core& core_;
  Space& space_;
  MutatorThread& thread_;
  std::unordered_map<std::uint32_t, Cache> untabled_caches_;
  std::vector<Cache*> caches_in_use_;
  PageRun unpublished_;
  std::int64_t unreported_bytes_ = 0;
  bool has_paced_ = false;
  unsigned futile_collections_ = 0;  // Consecutive collections that freed next to nothing.
  std::uint64_t fruitful_cycles_seen_ = 0;
};

}  // namespace tare::gc
