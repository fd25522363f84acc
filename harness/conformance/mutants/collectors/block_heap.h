// IncrementalCollector's memory: blocks that each hold objects of one size and layout, or part of a
// large object. It is as simple as the checks allow, and its caller does the locking.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "collectors/heap/reservation.h"
#include "tare/layout.h"

namespace tare::conformance::collectors {

class BlockHeap {
 public:
  static constexpr std::size_t kBlockBytes = 32 << 10;
  static constexpr std::size_t kMostSmallBytes = kBlockBytes / 4;

  struct Object {
    std::byte* start = nullptr;  // Null if there is none.
    std::size_t bytes = 0;
    const Layout* layout = nullptr;  // Null if it has no pointers.
    std::uint8_t* colour = nullptr;
  };

  explicit BlockHeap(std::uint64_t limit_bytes);

  // A zeroed, black object, or none if there is no room.
  Object take(const Layout& layout, std::size_t bytes, bool marking);
  // The object that holds this address, which may be any word.
  Object find(const void* address);

  bool is_white(const Object& object) const {
    return *object.colour != black_ && !(*object.colour == kNew && epoch_ == 0);
  }
  void blacken(const Object& object) const { *object.colour = black_; }
  // The last sweep must have ended.
  void whiten_all() {
    black_ = white();
    ++epoch_;
  }

  void begin_sweep();
  // Sweeps up to `blocks` blocks, and returns whether any are left.
  bool sweep(std::size_t blocks);

  std::uint64_t capacity_bytes() const { return most_blocks_ * kBlockBytes; }
  std::uint64_t committed_bytes() const { return blocks_.size() * kBytesWithTables; }

 private:
  static constexpr std::uint8_t kFree = 0;
  // Only flaws give this colour, which is white unless the epoch has just wrapped.
  static constexpr std::uint8_t kNew = 3;
  static constexpr std::size_t kBytesWithTables = kBlockBytes + kBlockBytes / 7;

  using Bin = std::set<std::size_t>;  // Blocks that may have a free slot.
  struct Block {
    const Layout* layout = nullptr;
    std::size_t slot_bytes = 0;  // 0 if it is free.
    std::size_t first = 0;  // Its own index, or that of the block where its large object starts.
    std::vector<std::uint8_t> colours;
    std::size_t cursor = 0;  // No slot before this one is free.
    Bin* bin = nullptr;      // Null for a large object.
  };

  std::uint8_t white() const { return 3 - black_; }
  std::byte* start_of_block(std::size_t index) const {
    return memory_.as<std::byte>() + index * kBlockBytes;
  }
  Object take_small(const Layout* layout, std::size_t bytes);
  Object take_large(const Layout* layout, std::size_t bytes);
  // The first of `count` adjacent blocks, or kNoBlock.
  std::size_t take_blocks(std::size_t count, bool large);
  void sweep_block(std::size_t index);

  const std::size_t most_blocks_;
  gc::Reservation memory_;
  std::vector<Block> blocks_;
  std::set<std::size_t> free_blocks_;
  std::map<std::pair<const Layout*, std::size_t>, Bin> bins_;
  std::size_t uncounted_blocks_ = 0;
  std::size_t unswept_ = 0;  // The blocks below this index are unswept.
  std::uint8_t black_ = 1;
  // Only flaws use the rest.
  std::uint8_t epoch_ = 0;
  std::uint8_t large_serial_ = 0;
  std::uint16_t serial_ = 0;
};

}  // namespace tare::conformance::collectors
