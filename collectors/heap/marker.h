// One thread's marking: depth first from an explicit stack, which spills into the pool.
//
// A pointer is pushed without a look at its object. Pointers are popped and marked in batches, and
// one batch's objects are prefetched while the last one's are scanned, so that many cache misses
// overlap.
#pragma once

#include <array>

#include "collectors/heap/mark_pool.h"

namespace tare::gc {

class Marker {
 public:
  explicit Marker(MarkPool& pool) noexcept : pool_(pool) {}
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;

  // Does about `budget` units of work, or all it can get, leaves the rest in the pool, and
  // returns how much it did. It passes no safepoint.
  std::uint64_t mark(std::uint64_t budget) noexcept;

 private:
  // An array is scanned this many bytes at a time.
  static constexpr std::size_t kPieceBytes = 2048;
  // The most that one step pushes: a struct's pointers, a piece's, and the rest of the array.
  static constexpr std::size_t kMostPushes = 64 + kPieceBytes / kWordBytes + 1;
  static constexpr std::size_t kBatchEntries = 32;
  static constexpr std::size_t kSpillAbove = 3 * MarkPool::kPacketEntries;

  // Marked objects with pointers, on their way into the cache.
  struct Batch {
    struct Item {
      GreyEntry entry;
      const PageInfo* page;
    };
    std::array<Item, kBatchEntries> items;
    std::size_t size = 0;
  };
  struct Tally {
    std::uint64_t work = 0;
    std::uint64_t marked_bytes = 0;
  };

  void mark_batch(Batch& batch, Tally& tally) noexcept;
  void scan_batch(const Batch& batch, Tally& tally) noexcept;
  // Each returns the work that it did.
  std::uint64_t scan_roots(const MarkPool::Share& share) noexcept;
  std::uint64_t drain(std::uint64_t budget) noexcept;
  std::uint64_t scan_piece(std::byte* from, const std::byte* end, const Layout& layout) noexcept;
  // Gives the pool the oldest entries, which tend to lead to the most work.
  void give_oldest(std::size_t count) noexcept;
  std::size_t size() const noexcept { return static_cast<std::size_t>(top_ - stack_.data()); }

  MarkPool& pool_;
  std::array<GreyEntry, kSpillAbove + kMostPushes + 1> stack_;
  GreyEntry* top_ = stack_.data();
};

}  // namespace tare::gc
