// The bytes of a page below its commit never change until the page is erased, which first zeroes
// base_ticks. A page never gets the same base_ticks twice. So a copy is whole if base_ticks is the
// same before and after it. Pages opened since the dump began are left out, so whatever is missing
// from a lane is either older or newer than all that the dump has of it.
#include "tracers/compact/dump.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <span>

#include "tracers/compact/clocks.h"
#include "tracers/compact/frames.h"
#include "tracers/compact/old_files.h"
#include "tracers/compact/shared_word.h"
#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

constexpr std::array<std::byte, kPageBytes> kZeroPage{};

// Races with writers by design, and the caller checks afterwards whether the copy is whole. Acquire
// loads keep that check after the copy.
[[gnu::no_sanitize_thread, gnu::noinline]] void copy_racing(void* to, const void* from,
                                                            std::size_t size) {
  const auto* words = static_cast<const std::uint64_t*>(from);
  for (std::size_t word = 0; word * 8 < size; ++word) {
    const std::uint64_t value = __atomic_load_n(words + word, __ATOMIC_ACQUIRE);
    __builtin_memcpy(static_cast<char*>(to) + word * 8, &value, 8);
  }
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

// The thread goes on entering and leaving scopes, so only the frames that two copies agree on are
// kept.
bool copy_note(const Note& live, Note& copy) {
  if (load_acquire(live.magic) != kNoteMagic) return false;
  copy_racing(&copy, &live, sizeof copy);
  std::size_t agreed = sizeof(NoteHeader);
  for (; agreed < std::min<std::size_t>(copy.top, kPageBytes); agreed += 8) {
    std::uint64_t word = 0;
    copy_racing(&word, live.at(agreed), 8);
    if (word != get<std::uint64_t>(copy.at(agreed))) break;
  }
  copy.top = for_each_frame(copy, agreed, [](std::size_t, const Frame&) {});
  copy.tick_offset = 0;
  std::memset(copy.at(copy.top), 0, kPageBytes - copy.top);
  copy.checksum = checksum(copy);
  return true;
}

bool write_padded(int fd, const void* data, std::size_t size) {
  return write_all(fd, data, size) &&
         write_all(fd, kZeroPage.data(), round_up(size, kPageBytes) - size);
}

// The next two are out of line so that their buffers are never on the stack together.
[[gnu::noinline]] bool write_header(const HeaderBlock& live, std::uint64_t page_count,
                                    std::uint64_t dictionary_bytes, int fd) {
  HeaderBlock block;
  copy_racing(&block, &live, sizeof block);
  FileHeader& header = block.header;
  header.kind = FileKind::kDump;
  header.page_count = page_count;
  header.dictionary_bytes = dictionary_bytes;
  header.dictionary_capacity = round_up(dictionary_bytes, kPageBytes);
  header.checksum = checksum(header);
  return write_padded(fd, &block, sizeof block);
}

// Returns how many pages it wrote, or nothing on failure.
[[gnu::noinline]] std::optional<std::uint64_t> write_pages(std::span<const Page> pages,
                                                           std::uint64_t start_ticks,
                                                           bool (*drain)() noexcept, int fd) {
  std::uint64_t written = 0;
  Page copy;
  for (const Page& page : pages) {
    if (!copy_page(page, start_ticks, drain, copy)) continue;
    if (!write_all(fd, &copy, sizeof copy)) return std::nullopt;
    ++written;
  }
  return written;
}

[[gnu::noinline]] std::optional<std::uint64_t> write_notes(std::span<const ThreadBlocks> threads,
                                                           int fd) {
  std::uint64_t written = 0;
  union {
    Note note;
    Page page;
  } copy;
  for (const ThreadBlocks& blocks : threads) {
    if (!copy_note(blocks.note, copy.note)) continue;
    if (!write_all(fd, &copy, sizeof copy)) return std::nullopt;
    ++written;
    if (!copy_page(blocks.last_page, ~std::uint64_t{0}, nullptr, copy.page)) continue;
    if (!write_all(fd, &copy, sizeof copy)) return std::nullopt;
    ++written;
  }
  return written;
}

bool move_into_place(const Place& place, const FileName& temporary, std::uint32_t kept_files) {
  while (!place.rename(temporary, place.name())) {
    if (errno != EEXIST) return false;
    struct stat status{};
    const bool is_there =
        fstatat(place.folder(), place.name().c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (!is_there && errno == ENOENT) continue;  // Another dump has set it aside.
    if (!S_ISREG(status.st_mode) || !set_aside(place, place.name(), kept_files)) return false;
  }
  return true;
}

}  // namespace

bool write_dump(const HeaderBlock& live, std::size_t note_count, Writers writers, int fd) noexcept {
  const FileHeader& header = live.header;
  const std::byte* dictionary = reinterpret_cast<const std::byte*>(&live) + kPageBytes;
  const std::span pages(reinterpret_cast<const Page*>(dictionary + header.dictionary_capacity),
                        header.page_count);
  // A commit can be seen before the non-temporal stores that it covers, until their CPU is fenced.
  const auto fence = writers == Writers::kThisProcess ? fence_all_threads : fence_all_processes;
  const auto drain = (header.traits & kNonTemporalTrait) != 0 ? fence : nullptr;
  const auto dictionary_in_use = [&] {
    return std::min(load_acquire(header.dictionary_bytes), header.dictionary_capacity);
  };

  std::uint64_t in_use = 0;
  std::uint64_t start_ticks = 0;  // When the newest page was opened.
  for (const Page& page : pages) {
    const std::uint64_t base = load_acquire(page.base_ticks);
    in_use += base != 0;
    start_ticks = std::max(start_ticks, base);
  }
  std::uint64_t bytes = dictionary_in_use();
  if (!write_header(live, in_use, bytes, fd) || !write_padded(fd, dictionary, bytes)) return false;
  const std::optional<std::uint64_t> written = write_pages(pages, start_ticks, drain, fd);
  const auto notes = write_notes(
      {reinterpret_cast<const ThreadBlocks*>(pages.data() + pages.size()), note_count}, fd);
  // The dictionary is written again, for sources first hit meanwhile and in case the first copy is
  // damaged.
  bytes = dictionary_in_use();
  return written && notes && write_padded(fd, dictionary, bytes) &&
         write_header(live, *written + *notes, bytes, fd);
}

bool write_dump(const HeaderBlock& live, const char* path, std::uint32_t kept_files) noexcept {
  const Place place(path);
  if (!place.found()) return false;
  remove_unfinished_dumps(place);
  const FileName temporary = place.name().with(kUnfinishedDumpTag, read_moment().ticks);
  const int fd = place.create_locked(temporary);
  if (fd < 0) return false;
  const bool done = write_dump(live, load_acquire(live.note_count), Writers::kThisProcess, fd) &&
                    fsync(fd) == 0 && move_into_place(place, temporary, kept_files);
  const KeepErrno keep;
  close(fd);
  if (!done) place.remove(temporary);
  return done;
}

}  // namespace tare::compact
