// Bytes of a page below its commit never change until it is erased, which first zeroes base_ticks;
// and a page is never opened twice at one time. So a copy is whole if base_ticks is the same before
// and after it. Pages opened since the dump began are left out, which makes what is missing from a
// lane either older or newer than all that is there.
#include "tracers/compact/dump.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "tracers/compact/clocks.h"
#include "tracers/compact/paths.h"
#include "tracers/compact/shared_word.h"
#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

constexpr std::array<std::byte, kPageBytes> kZeroPage{};

// Races with writers by design; the caller finds out afterwards whether it lost. Acquire loads keep
// that check after the copy.
[[gnu::no_sanitize_thread, gnu::noinline]] void copy_racing(void* to, const void* from,
                                                            std::size_t size) {
  const auto* words = static_cast<const std::uint64_t*>(from);
  for (std::size_t word = 0; word * 8 < size; ++word) {
    const std::uint64_t value = __atomic_load_n(words + word, __ATOMIC_ACQUIRE);
    __builtin_memcpy(static_cast<char*>(to) + word * 8, &value, 8);
  }
}

// By the writers' clock; the end of time if this build cannot read it.
std::uint64_t ticks_now(const FileHeader& live) {
  if (live.ticks_are_tsc == 0) return monotonic_ns();
  return kTicksAreTsc ? ordered_ticks() : ~std::uint64_t{0};
}

bool copy_page(const Page& live, std::uint64_t start_ticks, bool (*drain)() noexcept, Page& copy) {
  const std::uint64_t base = load_acquire(live.base_ticks);
  if (base == 0 || base > start_ticks) return false;
  const bool open = load_acquire(live.sealed_ticks) == 0;
  const std::uint32_t commit = load_acquire(live.commit);
  const std::size_t bytes = bytes_of(commit);
  if (events_of(commit) == 0 || bytes < sizeof(PageHeader) || bytes > kPageBytes) return false;
  if (open && drain != nullptr) drain();
  copy_racing(&copy, &live, bytes);
  if (load_acquire(live.base_ticks) != base) return false;
  std::memset(copy.at(bytes), 0, kPageBytes - bytes);
  copy.commit = commit;
  copy.last_ticks = {};
  copy.checksum = checksum(copy);
  return true;
}

FileHeader dump_header(const FileHeader& live, std::uint64_t page_count) {
  FileHeader header;
  const std::uint64_t dictionary_bytes = load_acquire(live.dictionary_bytes);
  copy_racing(&header, &live, sizeof header);
  header.kind = FileKind::kDump;
  header.page_count = page_count;
  header.dictionary_bytes = std::min(dictionary_bytes, live.dictionary_capacity);
  header.dictionary_capacity = round_up(header.dictionary_bytes, kPageBytes);
  header.checksum = checksum(header);
  return header;
}

bool write_padded(int fd, const void* data, std::size_t size) {
  return write_all(fd, data, size) &&
         write_all(fd, kZeroPage.data(), round_up(size, kPageBytes) - size);
}

bool move_into_place(const char* temporary, const char* path) {
  while (!rename_to_free_name(temporary, path)) {
    struct stat status{};
    if (errno != EEXIST || lstat(path, &status) != 0) return false;
    if (!S_ISREG(status.st_mode) || !set_aside(path)) return false;
  }
  return true;
}

}  // namespace

bool write_dump(const FileHeader& live, Writers writers, int fd) noexcept {
  const std::byte* dictionary = reinterpret_cast<const std::byte*>(&live) + kPageBytes;
  const std::span pages(reinterpret_cast<const Page*>(dictionary + live.dictionary_capacity),
                        live.page_count);
  const std::uint64_t start_ticks = ticks_now(live);
  // A commit can be seen before the non-temporal stores that it covers, until their CPU is fenced.
  const auto fence = writers == Writers::kThisProcess ? fence_all_threads : fence_all_processes;
  const auto drain = (live.traits & kNonTemporalTrait) != 0 ? fence : nullptr;

  const auto in_use = [](const Page& page) { return load_relaxed(page.base_ticks) != 0; };
  FileHeader header = dump_header(live, std::count_if(pages.begin(), pages.end(), in_use));
  if (!write_padded(fd, &header, sizeof header)) return false;
  if (!write_padded(fd, dictionary, header.dictionary_bytes)) return false;

  std::uint64_t written = 0;
  Page copy;
  for (const Page& page : pages) {
    if (!copy_page(page, start_ticks, drain, copy)) continue;
    if (!write_all(fd, &copy, sizeof copy)) return false;
    ++written;
  }

  // Again, for the sources first hit meanwhile, and in case the first copy is damaged.
  header = dump_header(live, written);
  return write_padded(fd, dictionary, header.dictionary_bytes) &&
         write_padded(fd, &header, sizeof header);
}

bool write_dump(const FileHeader& live, const char* path) noexcept {
  const NumberedPath temporary(path, ".part", ordered_ticks());
  const int fd = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0) return false;
  const bool done = write_dump(live, Writers::kThisProcess, fd) && fsync(fd) == 0 &&
                    move_into_place(temporary.c_str(), path);
  const KeepErrno keep;
  close(fd);
  if (!done) unlink(temporary.c_str());
  return done;
}

}  // namespace tare::compact
