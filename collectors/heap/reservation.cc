#include "collectors/heap/reservation.h"

#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <new>

#include "runtime/base/memory.h"

namespace tare::gc {
namespace {

void* map_zeroes(std::size_t bytes) noexcept {
  return mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
              -1, 0);
}

}  // namespace

Reservation::Reservation(std::size_t bytes, Pages pages)
    : mapped_bytes_(bytes + (pages == Pages::kHuge ? kHugePageBytes : 1)),
      mapping_(map_zeroes(mapped_bytes_)),
      start_(mapping_) {
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();
  if (pages == Pages::kSparse) allow_huge_pages(mapping_, mapped_bytes_, false);
  if (pages != Pages::kHuge) return;
  std::size_t room = mapped_bytes_;
  std::align(kHugePageBytes, bytes, start_, room);
  allow_huge_pages(start_, bytes, suits_huge_pages(system_page_bytes()));
}

Reservation::~Reservation() { munmap(mapping_, mapped_bytes_); }

std::size_t Reservation::system_page_bytes() noexcept {
  return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

// Only advice: a kernel without huge pages refuses it.
void Reservation::allow_huge_pages(void* start, std::size_t bytes, bool allowed) noexcept {
  madvise(start, bytes, allowed ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

// Replacing a zero with a zero takes the fault, and disturbs no thread that is writing there.
// MADV_POPULATE_WRITE would hold the process's mapping lock, for which malloc may then have to
// wait.
[[gnu::no_sanitize("thread")]] void Reservation::fault_in(std::size_t first,
                                                          std::size_t end) const noexcept {
  const std::size_t step = system_page_bytes();
  for (std::size_t offset = first - first % step; offset < end; offset += step) {
    unsigned char zero = 0;
    __atomic_compare_exchange_n(as<volatile unsigned char>() + offset, &zero, 0, false,
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  }
}

std::size_t Reservation::affordable(std::size_t bytes) noexcept {
  // Valgrind, `ulimit -v` and strict overcommit each refuse a large mapping.
  for (; bytes > kHugePageBytes; bytes /= 2) {
    if (void* trial = map_zeroes(2 * bytes); trial != MAP_FAILED) {
      munmap(trial, 2 * bytes);
      break;
    }
  }
  return bytes;
}

}  // namespace tare::gc
