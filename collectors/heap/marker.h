// One thread's marker, which works from an explicit stack that spills into the pool.
//
// A pointer is pushed without reading its object. Pointers are popped in batches, and one batch's
// objects and marks are prefetched while the previous batch is marked and scanned, so that many
// cache misses overlap. A pointer into the same 4 KiB block as the object that holds it is followed
// at once: its PageInfo is already loaded, and its memory is likely to be cached.
//
// Marking is bound by cache misses and mispredicted branches, and the other designs lose on some
// shape of heap. Batches alone are slow on lists and trees. Depth-first marking that prefetches
// only far pointers takes nearly twice as long on syntax trees. Prefetching the whole block around
// each pointer takes up to four times as long on scattered graphs. Telling near from far without a
// branch loses on trees, whose branches predict well. Queueing spans and scanning each one's
// objects together, as Go's Green Tea does, saves a sixth on a cache of short lists, but takes
// nearly twice as long on syntax trees.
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
  // A page is a whole number of blocks, so objects that start in the same block share their span.
  static constexpr std::size_t kBlockBytes = 4096;
  // The most that one step pushes: the pointers of a block, and of a struct that ends past it.
  static constexpr std::size_t kMostPushes = kBlockBytes / kWordBytes + 64;
  static constexpr std::size_t kSpillAbove = 3 * MarkPool::kPacketEntries;

  struct Batch;
  struct Sorter;
  struct Tally {
    std::uint64_t work = 0;
    std::uint64_t marked_bytes = 0;
  };

  // Both return the work that they did.
  std::uint64_t scan_roots(const MarkPool::Share& share) noexcept;
  std::uint64_t drain(std::uint64_t budget) noexcept;

  void fetch_batch(Batch& batch, Tally& tally) noexcept;
  void mark_batch(const Batch& batch, std::uint64_t budget, Tally& tally) noexcept;
  // Scans a marked struct, and whatever it leads to within its block.
  void scan_struct(std::byte* object, const PageInfo& page, std::uint64_t budget,
                   Tally& tally) noexcept;
  // Follows the pointers in near_, and returns how many objects it marked.
  std::uint64_t mark_block(GreyEntry* near_top, const PageInfo& page, std::uint64_t most) noexcept;
  // Scans a piece of a marked object. `from` is the start of the object, or of a piece of its
  // array. Returns the work done.
  std::uint64_t scan_piece(std::byte* from, const PageInfo& page) noexcept;
  // Gives the pool the oldest entries, which tend to lead to the most work.
  void give_oldest(std::size_t count) noexcept;
  void make_room() noexcept {
    if (size() > kSpillAbove) [[unlikely]] {
      give_oldest(size() - kSpillAbove + MarkPool::kPacketEntries);
    }
  }
  std::size_t size() const noexcept { return static_cast<std::size_t>(top_ - stack_.data()); }

  MarkPool& pool_;
  std::array<GreyEntry, kSpillAbove + kMostPushes + 1> stack_;
  std::array<GreyEntry, kMostPushes> near_;  // Pointers into the block being marked.
  GreyEntry* top_ = stack_.data();
};

}  // namespace tare::gc
