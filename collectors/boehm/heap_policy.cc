#include "collectors/boehm/heap_policy.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "collectors/boehm/library.h"
#include "collectors/heap/machine.h"
#include "runtime/base/memory.h"
#include "runtime/base/random.h"
#include "runtime/base/units.h"

namespace tare::boehm {
namespace {

// Each block has a header, with a mark byte for every granule, and an entry in an index.
constexpr std::uint64_t kBlockBytes = 4 * kKiB;
constexpr std::uint64_t kTableBytesPerBlock = 344;
constexpr std::uint64_t kLeastLiveBytes = 4 * kMiB;  // As for the other collectors.
constexpr std::uint64_t kSpareBytes = 256 * kKiB;    // The least by which the library grows.
constexpr unsigned kMostFutileCollections = 3;
constexpr unsigned kMostAttempts = 16;
constexpr std::uint64_t kLeastProbes = 512;
constexpr std::uint64_t kMostProbes = 8192;

// The addresses of the heap's memory, in pieces of kHugePageBytes. Like the heap, this outlasts a
// collector. Guarded by libgc's lock.
std::vector<std::byte*> grown_pieces;

GC_prof_stats_s locked_stats() noexcept {
  GC_prof_stats_s stats{};
  GC_get_prof_stats_unsafe(&stats, sizeof stats);
  return stats;
}

GC_prof_stats_s current_stats() noexcept {
  GC_prof_stats_s stats{};
  GC_get_prof_stats(&stats, sizeof stats);
  return stats;
}

std::uint64_t block_bytes_in_use(const GC_prof_stats_s& stats) noexcept {
  return stats.heapsize_full - stats.free_bytes_full;
}

// Leaves out explicitly freed bytes, since HeapPolicy::grow frees what it allocates.
std::uint64_t allocated_bytes(const GC_prof_stats_s& stats) noexcept {
  return stats.bytes_allocd_since_gc -
         std::min(stats.bytes_allocd_since_gc, stats.expl_freed_bytes_since_gc);
}

// Estimates the share of all objects' bytes that is marked, from a sample spread evenly over the
// heap. The caller holds libgc's lock.
double marked_share(std::uint64_t probes) noexcept {
  if (grown_pieces.empty()) return 1;
  Random random(GC_get_gc_no());
  std::uint64_t objects = 0;
  std::uint64_t marked = 0;
  for (std::uint64_t probe = 0; probe < probes; ++probe) {
    std::byte* piece = grown_pieces[probe * grown_pieces.size() / probes];
    if (const void* object = GC_base(piece + random.below(kHugePageBytes))) {
      ++objects;
      marked += GC_is_marked(object);
    }
  }
  return objects != 0 ? static_cast<double>(marked) / static_cast<double>(objects) : 1;
}

}  // namespace

HeapPolicy::HeapPolicy(const CollectorConfig& config)
    : headroom_percent_(config.headroom_percent),
      has_limit_(config.heap_limit_bytes != 0),
      most_block_bytes_(std::max<std::uint64_t>(
                            gc::most_heap_bytes(config) / (kBlockBytes + kTableBytesPerBlock), 1) *
                        kBlockBytes) {
  GC_set_max_heap_size(most_block_bytes_);
}

void HeapPolicy::prepare_for(std::size_t bytes) {
  GC_prof_stats_s stats{};
  HeapUsage heap;
  with_library_lock([&] {
    stats = locked_stats();
    heap = usage();
  });
  if (stats.heapsize_full > most_block_bytes_ + kMiB) {
    // An earlier collector left the process a larger heap, and the library never shrinks it.
    insist([&] { return block_bytes_in_use(current_stats()) + bytes <= most_block_bytes_; });
  }
  const std::uint64_t headroom_bytes =
      std::max(heap.live_bytes, kLeastLiveBytes) / 100 * headroom_percent_;
  if (!has_limit_ && allocated_bytes(stats) + bytes > headroom_bytes) {
    collect_after(stats.gc_no);
  } else if (stats.free_bytes_full < bytes + kHugePageBytes / 8 &&
             stats.heapsize_full + 2 * kHugePageBytes < most_block_bytes_) {
    grow(bytes);
  }
}

// Gives up after a few futile collections: collecting for every few objects would amount to a hang.
void HeapPolicy::insist(FunctionRef<bool()> attempt) {
  for (unsigned collections = 0;; ++collections) {
    const std::uint64_t seen = GC_get_gc_no();
    if (attempt()) return;
    const std::lock_guard lock(mutex_);
    if (GC_get_gc_no() != seen) continue;
    const bool futile = allocated_bytes(current_stats()) < most_block_bytes_ / 64;
    futile_collections_ = futile ? futile_collections_ + 1 : 0;
    if (futile_collections_ > kMostFutileCollections || collections >= kMostAttempts) {
      futile_collections_ = 0;
      throw OutOfMemory();
    }
    GC_gcollect();
  }
}

void HeapPolicy::with_spare_room(FunctionRef<void()> action) {
  const std::lock_guard lock(mutex_);
  struct Restore {
    ~Restore() {
      with_library_lock([this] { GC_set_max_heap_size(bytes); });
    }
    std::uint64_t bytes;
  } const restore{most_block_bytes_};
  with_library_lock([this] {
    GC_set_max_heap_size(std::max(most_block_bytes_, locked_stats().heapsize_full) + kSpareBytes);
  });
  action();
}

void HeapPolicy::collect() {
  const std::lock_guard lock(mutex_);
  GC_gcollect();
  futile_collections_ = 0;
  with_library_lock([this] {
    const auto add = [](void* /*object*/, std::size_t bytes, void* total) {
      *static_cast<std::uint64_t*>(total) += bytes;
    };
    live_bytes_ = 0;
    GC_enumerate_reachable_objects_inner(add, &live_bytes_);
  });
}

// Estimates the live size. libgc doesn't publish how much it marked, and an exact count would add
// to each cycle's cost.
void HeapPolicy::note_collection() noexcept {
  const std::uint64_t kept_bytes = block_bytes_in_use(locked_stats());
  const std::uint64_t probes = std::clamp(kept_bytes / (32 * kKiB), kLeastProbes, kMostProbes);
  live_bytes_ = static_cast<std::uint64_t>(static_cast<double>(kept_bytes) * marked_share(probes));
}

HeapUsage HeapPolicy::usage() const noexcept {
  const GC_prof_stats_s stats = locked_stats();
  return {.live_bytes = live_bytes_,
          .used_bytes = live_bytes_ + allocated_bytes(stats),
          .committed_bytes = stats.obtained_from_os_bytes - stats.unmapped_bytes};
}

void HeapPolicy::collect_after(std::uint64_t seen) {
  const std::lock_guard lock(mutex_);
  if (GC_get_gc_no() == seen) GC_gcollect();
}

// Grows the heap with huge pages, which the other collectors use and libgc doesn't ask for. The
// only way to learn where libgc puts new memory is to allocate all of it as one object.
void HeapPolicy::grow(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const GC_prof_stats_s stats = current_stats();
  if (stats.free_bytes_full >= bytes + kHugePageBytes / 8) return;
  const std::uint64_t room = most_block_bytes_ - std::min(most_block_bytes_, stats.heapsize_full);
  const std::uint64_t step = std::clamp(stats.heapsize_full / 32, 2 * kHugePageBytes, 64 * kMiB);
  const std::uint64_t size = std::min(room, bytes + step) / kHugePageBytes * kHugePageBytes;
  if (size <= bytes) return;
  // Leaves room for what libgc adds to a request: a byte, and a few blocks.
  const std::size_t asked = size - 8 * kBlockBytes;
  void* memory = GC_malloc_atomic_ignore_off_page(asked);
  if (memory == nullptr) return;
  madvise(memory, asked, MADV_HUGEPAGE);
  GC_free(memory);
  with_library_lock([&] {
    for (std::size_t offset = 0; offset < asked; offset += kHugePageBytes) {
      grown_pieces.push_back(static_cast<std::byte*>(memory) + offset);
    }
  });
}

}  // namespace tare::boehm
