// The part of Space that gives memory back. It releases idle memory that holds no object: free
// pages, and the gaps between the survivors of a span that waits in a list. The marks of free pages
// are all kFree, which is zero, so their memory can be released too.

#include "collectors/heap/space.h"

namespace tare::gc {
namespace {

// The pages whose marks fill one chunk.
constexpr std::uint32_t kPagesPerChunkOfMarks = kChunkBytes / kMarksPerPage;

// A marker may recolour these marks meanwhile, and a sweeper may free more. Neither makes a live
// object's slot look free, so the race is harmless.
[[gnu::no_sanitize("thread")]] bool are_free(const Mark* first, const Mark* last) noexcept {
  while (first <= last && *first == kFree) ++first;
  return first > last;
}

}  // namespace

void Space::note_idle_pages() noexcept {
  // Stops fault_in_chunk, and waits for the chunk that it is at, or it could undo a release.
  {
    const std::lock_guard lock(mutex_);
    fault_end_ = 0;
  }
  faulting_.lock();
  faulting_.unlock();
  const std::uint32_t touched = touched_pages();
  for (std::uint32_t first = 0; first < touched; first += kPagesPerChunkOfMarks) {
    const std::lock_guard lock(mutex_);
    const std::uint32_t end = std::min(touched, first + kPagesPerChunkOfMarks);
    for (std::uint32_t page = first; page < end; ++page) {
      Use& use = span_at(page).use;
      if (use == Use::kListed || page_allocator_.all_free(page, 1)) use = Use::kIdle;
    }
  }
}

std::size_t Space::release_idle_run(std::size_t& below, Grain grain) noexcept {
  constexpr std::size_t kBlockBytes = Residency::kBlockBytes;
  const std::size_t chunk = (below - 1) / kChunkBytes;
  const std::size_t floor = chunk * kChunkBytes;
  const std::lock_guard lock(mutex_);
  std::size_t end = below;
  std::size_t first = floor;
  if (!object_residency_.is_released(chunk)) {
    if (grain == Grain::kSystemPage) {
      while (end != floor && !is_idle_block(end - kBlockBytes)) end -= kBlockBytes;
    }
    first = end;
    while (first != floor && is_idle_block(first - kBlockBytes)) first -= kBlockBytes;
  }
  below = grain == Grain::kChunk ? floor : first;
  if (grain == Grain::kChunk && end - first != kChunkBytes) return 0;
  const std::optional<std::size_t> released = object_residency_.release(first, end);
  if (!released) return below = 0;

  const auto first_page = static_cast<std::uint32_t>((first + kPageBytes - 1) / kPageBytes);
  if (grain == Grain::kSystemPage) {
    release_marks(first_page, static_cast<std::uint32_t>(end / kPageBytes));
  } else if (first_page % kPagesPerChunkOfMarks == 0) {
    const std::uint32_t end_page = first_page + kPagesPerChunkOfMarks;
    if (end_page <= touched_pages() &&
        page_allocator_.all_free(first_page, end_page - first_page)) {
      release_marks(first_page, end_page);
    }
  }
  return *released;
}

void Space::release_marks(std::uint32_t first_page, std::uint32_t end_page) noexcept {
  // A span of several pages keeps all its marks at the first, which may itself hold no object.
  while (first_page < end_page && !page_allocator_.all_free(first_page, 1)) ++first_page;
  while (first_page < end_page && !page_allocator_.all_free(end_page - 1, 1)) --end_page;
  if (first_page < end_page && page_allocator_.all_free(first_page, end_page - first_page)) {
    mark_residency_.release(first_page * kMarksPerPage, end_page * kMarksPerPage);
  }
}

bool Space::is_idle_block(std::size_t offset) const noexcept {
  const auto page = static_cast<std::uint32_t>(offset / kPageBytes);
  if (span_at(page).use != Use::kIdle) return false;
  if (page_allocator_.all_free(page, 1)) return true;
  const std::byte* block = map_.objects + offset;
  const PageInfo& info = map_.pages[page];
  return are_free(map_.mark_of(block, info),
                  map_.mark_of(block + Residency::kBlockBytes - 1, info));
}

void Space::use_pages(std::uint32_t first_page, std::uint32_t count) noexcept {
  const std::uint32_t end_page = first_page + count;
  for (std::uint32_t page = first_page; page < end_page; ++page) span_at(page).use = Use::kTaken;
  object_residency_.use(first_page * kPageBytes, end_page * kPageBytes);
  mark_residency_.use(first_page * kMarksPerPage, end_page * kMarksPerPage);
}

}  // namespace tare::gc
