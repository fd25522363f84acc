// One thread's allocation. For each bin it holds a span, and in that a run: free slots next to one
// another, zeroed and marked in one go, which the fast path hands out by bumping a pointer.
#pragma once

#include <vector>

#include "collectors/heap/bins.h"
#include "collectors/heap/core.h"
#include "runtime/base/function_ref.h"
#include "runtime/mutators/mutator_thread.h"

namespace tare::gc {

class Allocator {
 public:
  // Small enough to stay in the L1 cache between zeroing and use. Also how often, in bytes
  // allocated, a thread polls for safepoints and consults its collector.
  static constexpr std::size_t kRunBytes = std::size_t{8} << 10;

  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;

  template <const Layout& kLayout>
  [[gnu::always_inline]] void* allocate(std::size_t bytes) {
    if (bytes > kMostSmallBytes) [[unlikely]] {
      return allocate_large(kLayout.has_pointers() ? &kLayout : nullptr, bytes);
    }
    constexpr bool kOneBin = kLayout.has_pointers() && kLayout.element_bytes == 0;
    const std::uint32_t size_class = kOneBin ? 0 : size_class_of(bytes);
    const std::size_t slot_bytes =
        kOneBin ? std::max(bytes, kLeastObjectBytes) : bytes_of_class(size_class);
    const std::uint32_t first_bin = kLayout.has_pointers()
                                        ? first_bin_of<kLayout>.load(std::memory_order_relaxed)
                                        : kFirstPointerFreeBin;
    Cache& cache = caches_[first_bin + size_class];
    std::byte* object = cache.cursor;
    if (object == cache.limit) [[unlikely]] {
      if constexpr (kLayout.has_pointers()) {
        return refill(kLayout, first_bin_of<kLayout>, size_class, slot_bytes);
      } else {
        return refill({first_bin + size_class, nullptr, slot_bytes});
      }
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

  // In a pause, on any thread. The sweep finds the spans again, and reclaims the unused runs.
  void drop_spans() noexcept;

  // Null while the thread has none.
  static Allocator* of(const MutatorThread& thread) noexcept {
    return static_cast<Allocator*>(thread.collector_state);
  }

 protected:
  Allocator(Core& core, MutatorThread& thread);
  ~Allocator();

  // The collector's turn, before about `bytes` more are allocated. A safepoint.
  virtual void pace(std::size_t bytes) = 0;
  // The heap is full. Returns whether marking was under way, which has now ended.
  virtual bool finish_marking_for_room(std::size_t bytes) = 0;

  // Sweeps a batch or, if others have the last ones, waits for them. A safepoint.
  void help_sweep() noexcept;
  void sweep_until_ended(std::uint64_t cycle) noexcept {
    while (space_.cycles_ended() < cycle) help_sweep();
  }
  MutatorThread& thread() const noexcept { return thread_; }

 private:
  struct Cache {
    std::byte* cursor;
    std::byte* limit;
    std::uint32_t first_page;
    std::uint32_t next_index;  // Where the search for the next run starts.
    std::uint32_t objects;     // In the span; 0 if there is none.
    bool rest_is_free;
    bool listed;  // In bins_in_use_.
  };

  void* refill(const Layout& layout, std::atomic<std::uint32_t>& first_bin,
               std::uint32_t size_class, std::size_t slot_bytes);
  void* refill(const SpanShape& shape);
  bool take_run(Cache& cache, std::size_t object_bytes) noexcept;
  void* allocate_large(const Layout* layout, std::size_t bytes);
  // Sweeps, grows the heap and collects, in that order, until `take` succeeds, and passes no
  // safepoint after that. Throws OutOfMemory.
  void find_room(std::size_t bytes, FunctionRef<bool(Growth)> take);
  bool take_without_collecting(std::size_t bytes, FunctionRef<bool(Growth)> take);
  void report_allocation() noexcept;

  Reservation cache_memory_;
  Cache* const caches_;  // Indexed by bin.
  Core& core_;
  Space& space_;
  MutatorThread& thread_;
  std::vector<std::uint32_t> bins_in_use_;
  std::int64_t unreported_bytes_ = 0;
  unsigned futile_collections_ = 0;  // In a row.
  std::uint64_t fruitful_cycles_seen_ = 0;
};

}  // namespace tare::gc
