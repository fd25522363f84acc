// The bytes of a page below its commit never change until the page is erased, which first zeroes
// base_ticks. A page never gets the same base_ticks twice. So a copy is whole if base_ticks is the
// same before and after it. Pages opened since the dump began are left out, so whatever is missing
// from a lane is either older or newer than all that the dump has of it.
//
// A page's events move when it is recoded, but only from a page of records to one of recoded pages.
// Those are copied in that order, so nothing slips between them.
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
#include "tracers/compact/window.h"

namespace tare::compact {
namespace {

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

// The thread goes on entering and leaving scopes, so only the frames that two copies agree on are
// kept.
bool copy_note(const Note& live, Note& copy) {
  if (load_acquire(live.magic) != kNoteMagic) return false;
  copy_racing(&copy, &live, kNoteBytes);
  copy.top = std::min(copy.top, load_acquire(live.top));
  std::size_t agreed = sizeof(NoteHeader);
  for (; agreed < std::min<std::size_t>(copy.top, kNoteBytes); agreed += 8) {
    std::uint64_t word = 0;
    copy_racing(&word, live.at(agreed), 8);
    if (word != get<std::uint64_t>(copy.at(agreed))) break;
  }
  agreed = std::min<std::size_t>(agreed, load_acquire(live.top));
  copy.top = for_each_frame(copy, agreed, [](std::size_t, const Frame&) {});
  copy.tick_offset = 0;
  std::memset(copy.at(copy.top), 0, kPageBytes - copy.top);
  copy.checksum = checksum(copy);
  return true;
}

class Dumper {
 public:
  Dumper(const HeaderBlock& live, const DumpPlan& plan, int fd)
      : live_(live),
        plan_(plan),
        dictionary_(reinterpret_cast<const std::byte*>(&live) + kPageBytes),
        pages_(reinterpret_cast<const Page*>(dictionary_ + live.header.dictionary_capacity),
               live.header.page_count),
        note_groups_(reinterpret_cast<const NoteGroup*>(pages_.data() + pages_.size()),
                     std::min(load_acquire(live.note_groups), plan.most_note_groups)),
        expected_blocks_(std::ranges::count_if(
            pages_, [](const Page& page) { return load_relaxed(page.base_ticks) != 0; })),
        output_(fd, plan.packing, live.header,
                expected_blocks_ + 2 * (NoteGroup::kThreads * note_groups_.size() +
                                        dictionary_in_use() / kPageBytes + 2)) {}

  bool run() {
    cut_off_ticks_ = plan_.window != nullptr ? plan_.window->until_ticks() : newest_page_ticks();
    std::uint64_t bytes = dictionary_in_use();
    write_header(expected_blocks_, bytes);
    output_.write(dictionary_, bytes);
    output_.end_section();
    write_pages(pages_);
    if (plan_.window != nullptr) write_rescued_pages();
    write_notes();
    output_.end_section();
    // The dictionary is written again, for sources first hit meanwhile and in case the first copy
    // is damaged.
    bytes = dictionary_in_use();
    output_.write(dictionary_, bytes);
    write_header(written_blocks_, bytes);
    return output_.finish();
  }

 private:
  std::uint64_t dictionary_in_use() const {
    return std::min(load_acquire(live_.header.dictionary_bytes), live_.header.dictionary_capacity);
  }

  std::uint64_t newest_page_ticks() const {
    std::uint64_t newest = 0;
    for (const Page& page : pages_) newest = std::max(newest, load_acquire(page.base_ticks));
    return newest;
  }

  // A commit can be seen before the non-temporal stores that it covers, until their CPU is fenced.
  void drain_stores() const {
    if ((live_.header.traits & kNonTemporalTrait) == 0) return;
    plan_.writers == Writers::kThisProcess ? fence_all_threads() : fence_all_processes();
  }

  // This and the next two are out of line so that their buffers are never on the stack together.
  [[gnu::noinline]] void write_header(std::uint64_t page_count, std::uint64_t dictionary_bytes) {
    HeaderBlock block;
    copy_racing(&block, &live_, sizeof block);
    block.cut_off_ticks = cut_off_ticks_;
    FileHeader& header = block.header;
    const bool is_up_to_now = plan_.window == nullptr && header.flags == 0;
    block.dump_boot_ns = is_up_to_now ? start_boot_ns_ : 0;
    header.kind = FileKind::kDump;
    header.page_count = page_count;
    header.dictionary_bytes = dictionary_bytes;
    header.dictionary_capacity = round_up(dictionary_bytes, kPageBytes);
    if (plan_.window != nullptr) {
      header.aged_out_ticks = std::max(skipped_ticks_, plan_.window->missed_ticks());
      header.aged_out_events += skipped_events_ - rescued_events_;
    }
    header.checksum = checksum(header);
    output_.write(&block, sizeof block);
  }

  // Writes the page if it is in use, wanted, and of that kind.
  [[gnu::noinline]] void write_page(const Page& live, bool recoded, std::uint64_t from_ticks,
                                    std::uint64_t until_ticks) {
    const std::uint64_t base = load_acquire(live.base_ticks);
    if (base == 0 || base > until_ticks || (load_relaxed(live.first_recoded) != 0) != recoded)
      return;
    const std::uint64_t sealed = load_acquire(live.sealed_ticks);
    const std::uint32_t commit = load_acquire(live.commit);
    const std::size_t bytes = bytes_of(commit);
    if (bytes <= sizeof(PageHeader) || bytes > kPageBytes) return;
    if (sealed != 0 && sealed < from_ticks) {
      skipped_ticks_ = std::max(skipped_ticks_, sealed);
      skipped_events_ += events_of(commit);
      return;
    }
    if (sealed == 0) drain_stores();
    Page copy;
    copy_racing(&copy, &live, bytes);
    if (load_acquire(live.base_ticks) != base) return;
    std::memset(copy.at(bytes), 0, kPageBytes - bytes);
    copy.commit = commit;
    copy.last_ticks = {};
    copy.checksum = checksum(copy);
    output_.write(&copy, sizeof copy);
    ++written_blocks_;
  }

  [[gnu::noinline]] bool write_note(const Note& live) {
    Note copy;
    if (!copy_note(live, copy)) return false;
    output_.write(&copy, sizeof copy);
    ++written_blocks_;
    return true;
  }

  void write_pages(std::span<const Page> pages) {
    const std::uint64_t from_ticks = plan_.window != nullptr ? plan_.window->from_ticks() : 0;
    for (const Page& page : pages) write_page(page, false, from_ticks, cut_off_ticks_);
    for (const Page& page : pages) write_page(page, true, from_ticks, kNever);
  }

  void write_rescued_pages() {
    const std::span<const Page> rescued = plan_.window->release();
    for (const Page& page : rescued) rescued_events_ += events_of(page.commit);
    write_pages(rescued);
  }

  void write_notes() {
    for (const NoteGroup& group : note_groups_) {
      for (std::size_t thread = 0; thread < NoteGroup::kThreads; ++thread) {
        if (!write_note(group.note(thread))) continue;
        const Page& last = group.short_last_page(thread);
        const bool is_long = bytes_of(load_acquire(last.commit)) > kShortLastPageBytes;
        write_page(is_long ? group.long_last_pages[thread] : last, false, 0, kNever);
      }
    }
  }

  const HeaderBlock& live_;
  const DumpPlan plan_;
  const std::byte* const dictionary_;
  const std::span<const Page> pages_;
  const std::span<const NoteGroup> note_groups_;
  const std::uint64_t expected_blocks_;
  DumpOutput output_;
  const std::uint64_t start_boot_ns_ = read_clock_ns(CLOCK_BOOTTIME);
  std::uint64_t cut_off_ticks_ = 0;
  std::uint64_t written_blocks_ = 0;
  // Of the pages that are older than the window.
  std::uint64_t skipped_ticks_ = 0;
  std::uint64_t skipped_events_ = 0;
  std::uint64_t rescued_events_ = 0;
};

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

bool write_dump(const HeaderBlock& live, const DumpPlan& plan, int fd) noexcept {
  return Dumper(live, plan, fd).run();
}

bool write_dump(const HeaderBlock& live, const DumpPlan& plan, const char* path,
                std::uint32_t kept_files) noexcept {
  const Place place(path);
  if (!place.found()) return false;
  remove_unfinished_dumps(place);
  const FileName temporary = place.name().with(kUnfinishedDumpTag, read_moment().ticks);
  const int fd = place.create_locked(temporary);
  if (fd < 0) return false;
  const bool done =
      write_dump(live, plan, fd) && fsync(fd) == 0 && move_into_place(place, temporary, kept_files);
  const KeepErrno keep;
  close(fd);
  if (!done) place.remove(temporary);
  return done;
}

}  // namespace tare::compact
