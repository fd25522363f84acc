// Gives parts of a Reservation back to the system, and remembers which. Not thread-safe.
//
// A chunk is one huge page. A released part of a chunk is a hole, which khugepaged would fill in
// again. So a region with holes gets MADV_NOHUGEPAGE, until it has no holes, or has few and is used
// again. A region is 16 chunks, because each change of advice can split the mapping, and a process
// may have only some 65,000 mappings.
#pragma once

#include <atomic>
#include <bitset>
#include <optional>

#include "collectors/heap/reservation.h"
#include "collectors/heap/size_classes.h"

namespace tare::gc {

class Residency {
 public:
  // The smallest page of any system.
  static constexpr std::size_t kBlockBytes = 4096;

  // `memory` was made with Pages::kHuge, for `bytes`.
  Residency(const Reservation& memory, std::size_t bytes,
            std::size_t system_page_bytes = Reservation::system_page_bytes());

  // Gives back the system's pages that lie wholly between two offsets in one chunk. They then read
  // as zeroes. Returns how many bytes this call newly released, or nothing if the system refuses,
  // as it does for locked memory.
  std::optional<std::size_t> release(std::size_t first, std::size_t end) noexcept;
  // Counts the bytes between two offsets as resident again. Call it before writing them.
  void use(std::size_t first, std::size_t end) noexcept;

  bool is_released(std::size_t chunk) const noexcept { return released_in(chunk).all(); }
  // Any thread may call it.
  std::uint64_t released_bytes() const noexcept {
    return released_bytes_.load(std::memory_order_relaxed);
  }

 private:
  using Blocks = std::bitset<kChunkBytes / kBlockBytes>;

  // The blocks of `chunk` that lie between two offsets.
  static Blocks blocks_between(std::size_t chunk, std::size_t first, std::size_t end) noexcept;
  Blocks& released_in(std::size_t chunk) const noexcept { return chunks_.as<Blocks>()[chunk]; }
  // How many blocks the holes in this chunk's region come to.
  std::size_t& holes_around(std::size_t chunk) const noexcept;
  // Records which of the chunk's blocks are released, and updates the counts and the region's
  // advice.
  void set_released(std::size_t chunk, const Blocks& blocks) noexcept;

  std::byte* const start_;
  const std::size_t bytes_;
  const std::size_t system_page_bytes_;
  const bool has_huge_pages_;
  Reservation chunks_, regions_;
  std::atomic<std::uint64_t> released_bytes_{0};
};

}  // namespace tare::gc
