// Decides when libgc collects and how it grows, so that `headroom` and `heap` mean the same as for
// the other collectors. libgc's own rule, GC_free_space_divisor, cannot do that: it takes only
// whole numbers, counts pointer-free data at an eighth, and allows at most twice the live data.
#pragma once

#include <mutex>

#include "tare/collector.h"

namespace tare::boehm {

class HeapPolicy {
 public:
  explicit HeapPolicy(const CollectorConfig& config);

  // Call before allocating about `bytes`. It may collect, and throws OutOfMemory.
  void prepare_for(std::size_t bytes);
  // Calls `attempt` until it succeeds, collecting in between. Throws OutOfMemory.
  void insist(FunctionRef<bool()> attempt);
  // Runs `action` with the heap limit raised a little, because libgc aborts if it has no room for
  // its own records.
  void with_spare_room(FunctionRef<void()> action);
  // Collects, and counts the live data exactly.
  void collect();

  // The caller of these two holds libgc's lock.
  void note_collection() noexcept;
  HeapUsage usage() const noexcept;

 private:
  // Collects, unless another thread has done so since libgc's count of collections was `seen`.
  void collect_after(std::uint64_t seen);
  void grow(std::size_t bytes);

  const unsigned headroom_percent_;
  const bool has_limit_;
  const std::uint64_t most_block_bytes_;  // The limit, less the library's side tables.

  std::mutex mutex_;  // Held to collect, to grow, and to change the library's limit.
  // Consecutive collections that each followed very little allocation.
  unsigned futile_collections_ = 0;

  std::uint64_t live_bytes_ = 0;  // After the last collection. Guarded by the library's lock.
};

}  // namespace tare::boehm
