// Space's side of giving memory back. The unit is a chunk, one huge page: the kernel would fill in
// a smaller hole again by itself. A chunk's marks are a sixteenth of a huge page, so they go when
// all sixteen chunks have gone. Free pages have no marks set, so nothing is lost with them.

#include "collectors/heap/space.h"

namespace tare::gc {
namespace {

constexpr std::uint32_t kChunksPerGroup = kPageBytes / kMarksPerPage;

}  // namespace

void Space::note_free_chunks() noexcept {
  const std::lock_guard lock(mutex_);
  idle_below_ = touched_pages() / kChunkPages;
  for (std::uint32_t chunk = 0; chunk < idle_below_; ++chunk) {
    if (chunk_at(chunk) == Chunk::kUsed &&
        page_allocator_.all_free(chunk * kChunkPages, kChunkPages)) {
      chunk_at(chunk) = Chunk::kIdle;
    }
  }
}

bool Space::release_idle_chunk() noexcept {
  const std::lock_guard lock(mutex_);
  while (idle_below_ != 0 && chunk_at(idle_below_ - 1) != Chunk::kIdle) --idle_below_;
  if (idle_below_ == 0) return false;
  const std::uint32_t chunk = --idle_below_;
  if (!Reservation::release(map_.start_of_page(chunk * kChunkPages), kChunkBytes)) return false;
  chunk_at(chunk) = Chunk::kReleased;
  released_chunks_.fetch_add(1, std::memory_order_relaxed);
  if (group_is_released(chunk)) {
    const std::uint32_t first_page = chunk / kChunksPerGroup * kChunksPerGroup * kChunkPages;
    Reservation::release(map_.marks_of_span(first_page), kChunkBytes);
    released_groups_.fetch_add(1, std::memory_order_relaxed);
  }
  return true;
}

void Space::use_chunks(std::uint32_t first_page, std::uint32_t pages) noexcept {
  for (std::uint32_t chunk = first_page / kChunkPages; chunk * kChunkPages < first_page + pages;
       ++chunk) {
    if (chunk_at(chunk) == Chunk::kReleased) {
      if (group_is_released(chunk)) released_groups_.fetch_sub(1, std::memory_order_relaxed);
      released_chunks_.fetch_sub(1, std::memory_order_relaxed);
    }
    chunk_at(chunk) = Chunk::kUsed;
  }
}

bool Space::group_is_released(std::uint32_t chunk) const noexcept {
  const std::uint32_t first = chunk / kChunksPerGroup * kChunksPerGroup;
  for (chunk = first; chunk < first + kChunksPerGroup; ++chunk) {
    if (chunk_at(chunk) != Chunk::kReleased) return false;
  }
  return true;
}

}  // namespace tare::gc
