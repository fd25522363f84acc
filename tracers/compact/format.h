// The stored form of a trace, the same in memory, in a flight file and in a dump.
// docs/formats.md draws it. A change here needs a new kFormatVersion and a new fixture.
//
// Checksums. In 64-bit arithmetic, start from the length, fold in each whole 8-byte word, and then
// the remaining 0 to 7 bytes as one more word:
//   fold(sum, word) = p xor (p >> 32), where p = (sum xor word) * 0x9e3779b97f4a7c15 + 1
// A header's checksum covers its bytes 24 to 151 in a flight file, and 24 to 255 in a dump. A
// page's is the fold of two checksums: that of its bytes 0 to 55, and that of its records. So
// is a note's, with its frames for the records.
//
// Times. Clock breaks cut the ticks into stretches. If `first` and `last` are the anchors at the
// ends of an event's stretch, and `newest` is the header's newest intact anchor:
//   boot = last.boot + (ticks - last.ticks) * (last.boot - first.boot) / (last.ticks - first.ticks)
//   utc  = newest.utc + boot - newest.boot
// reader/utc_clock.cc handles stretches that are too short to give a rate.
//
// A process holds an exclusive flock on its flight file. A file that is neither locked nor closed
// was left by a crash. Version 1 has no clock breaks, and all of its clients have IDs. Version 2
// has no long strings, levels, batches, notes, recoded pages or compressed dumps.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tracers/compact/field_format.h"

namespace tare::compact {

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

inline constexpr std::uint32_t kFormatVersion = 3;
// One reader serves them all.
constexpr bool is_known_version(std::uint32_t version) noexcept {
  return version >= 1 && version <= kFormatVersion;
}

inline constexpr std::size_t kPageBytes = 4096;

// kCalls is for tracing every function. It is kPacked with more bits for the code and fewer for the
// time, and a scope's return has no source of its own: its code is its entry's plus kReturnCode.
enum class Layout : std::uint8_t { kPacked, kTlv, kCalls };
inline constexpr std::uint32_t kReturnCode = 1U << 16;

enum class Context : std::uint8_t { kTask, kCpu };

// A record's header holds a code and a value. From kFirstSource up, the code names the source of an
// event, and the value is the ticks since the page's previous event. A value of all ones says that
// the event is part of a batch: it read no clock, and shares the previous event's time.
enum Code : std::uint16_t {
  kSkipTime = 1,    // Adds value << Geometry::skip_bits ticks.
  kSetTime = 2,     // The time follows, in 8 bytes.
  kTask = 3,        // Later events are those of task `value`.
  kWideTask = 4,    // Likewise, of the task that follows in 4 bytes.
  kCpu = 5,         // Later events are those of CPU `value`.
  kWideSource = 6,  // An event whose code follows in 2 bytes.
  kAddTime = 7,     // Adds `value` ticks.
  kFirstSource = 8,
};

struct Geometry {
  std::size_t header_bytes;
  std::size_t alignment;     // The alignment of records.
  std::size_t least_scalar;  // Narrower scalars are widened to this many bytes.
  unsigned code_bits;
  unsigned value_bits;
  unsigned skip_bits;

  constexpr std::uint64_t code_limit() const noexcept { return 1ULL << code_bits; }
  constexpr std::uint64_t value_limit() const noexcept { return 1ULL << value_bits; }
  constexpr std::uint64_t batch_value() const noexcept { return value_limit() - 1; }
  // See SiteCodes. kCalls has none.
  constexpr std::uint32_t bound_bias() const noexcept { return value_limit() - code_limit(); }
};

constexpr Geometry geometry_of(Layout layout) noexcept {
  if (layout == Layout::kTlv) return {12, 8, 4, 16, 32, 22};
  if (layout == Layout::kCalls) return {4, 1, 1, 17, 15, 15};
  return {4, 1, 1, 10, 22, 22};
}

// PageHeader::commit is events << 16 | bytes, so that one store publishes both.
inline constexpr std::uint32_t kOneEvent = 1U << 16;
constexpr std::size_t bytes_of(std::uint32_t commit) noexcept { return commit % kOneEvent; }
constexpr std::uint32_t events_of(std::uint32_t commit) noexcept { return commit / kOneEvent; }

inline constexpr std::uint32_t kPageMagic = 0x45474150;  // "PAGE"
inline constexpr std::uint32_t kFirstCpuLane = 1U << 31;
inline constexpr std::uint32_t kLanesPerThread = 5;  // See lanes.h. Before version 3, it was 4.

// A lane is a series of pages that are written one after another, by one thread or on one CPU.
struct PageHeader {
  std::uint32_t magic;
  std::uint32_t commit;      // Its count of bytes includes this header.
  std::uint64_t base_ticks;  // When the page was opened; 0 while it is empty.
  // The time of the last event, for writers: see lanes.h.
  std::array<std::uint64_t, 2> last_ticks;
  std::uint32_t lane;
  std::uint32_t sequence;  // The page's position in its lane.
  std::uint32_t context_id;
  Context context;  // The context of the first event.
  // In a thread's last page: whether the thread had switched tasks since the page's last event.
  std::uint8_t task_left;
  // 0 in a page of records. A page of recoded pages has the offset at which the first of them
  // that starts in it does, or will.
  std::uint16_t first_recoded;
  std::uint64_t sealed_ticks;  // The page's age for recycling; 0 while it is open.
  std::uint64_t checksum;      // In dumps only.
};

// One block of a file: a header, and then bytes that are found by their offset in the block.
template <class Header>
struct Block : Header {
  std::array<std::byte, kPageBytes - sizeof(Header)> body;

  std::byte* at(std::size_t offset) noexcept { return reinterpret_cast<std::byte*>(this) + offset; }
  const std::byte* at(std::size_t offset) const noexcept {
    return reinterpret_cast<const std::byte*>(this) + offset;
  }
};

using Page = Block<PageHeader>;
static_assert(sizeof(PageHeader) == 64 && sizeof(Page) == kPageBytes);

// Starts a recoded page, whose records follow as recoding.h describes. A lane's recoded pages lie
// end to end, so one may run on into the lane's next page. Its events count where it starts.
struct RecodedHeader {
  std::uint64_t base_ticks;
  std::uint32_t commit;
  std::uint32_t lane;
  std::uint32_t sequence;
  std::uint32_t context_id;
  std::uint16_t bytes;  // With this header.
  Context context;
  std::array<std::uint8_t, 5> unused;
};
static_assert(sizeof(RecodedHeader) == 32);

// The entry of a scope that is still open. If it has a payload, that follows, then padding, then
// `words` again. So the last byte of a frame always gives its size.
struct Frame {
  std::uint64_t ticks;
  std::uint32_t sequence;  // That of the page which the entry was written to.
  std::uint16_t code;
  std::uint8_t payload_bytes;
  std::uint8_t words;  // The frame's size, in units of 8 bytes.
};

constexpr std::size_t round_up(std::size_t size, std::size_t unit) noexcept {
  return (size + unit - 1) / unit * unit;
}

constexpr std::size_t frame_bytes(std::size_t payload_bytes) noexcept {
  return sizeof(Frame) + (payload_bytes == 0 ? 0 : round_up(payload_bytes + 1, 8));
}

inline constexpr std::uint32_t kNoteMagic = 0x45544f4e;      // "NOTE"
inline constexpr std::uint32_t kLastPageMagic = 0x5453414c;  // "LAST"
inline constexpr std::uint64_t kMostNoteGroups = 1 << 12;

// What is known of a thread, however long ago it last wrote: see notes.h.
struct NoteHeader {
  std::uint32_t magic;
  std::uint32_t top;  // The frames fill the bytes from the header's end to here, outermost first.
  // Frames below this are of the thread's own task, and the others are of `task`.
  std::uint32_t floor;
  std::uint32_t hidden;       // How many more scopes are open, which had no room.
  std::uint64_t tick_offset;  // For writers: see LaneTime.
  std::uint32_t lane;
  std::uint32_t thread_id;
  std::uint32_t task;
  std::uint32_t live;                 // 0 once the thread has exited.
  std::array<std::uint64_t, 2> name;  // Its characters, padded with zeros.
  std::uint64_t checksum;             // In dumps only.
};

using Note = Block<NoteHeader>;

// In a dump, a thread has a Note and perhaps a Page that holds its last event alone. A flight file
// ends with a group of these for every four threads. There the two are cut short, so that a thread
// touches less than a page of memory unless its last event is long.
inline constexpr std::size_t kNoteBytes = 2560;
inline constexpr std::size_t kShortLastPageBytes = 512;

struct NoteGroup {
  static constexpr std::size_t kThreads = 4;

  // What these return must not be used past its length above.
  template <class B>
  B& short_block(std::size_t thread, std::size_t offset) const noexcept {
    return *reinterpret_cast<B*>(const_cast<std::byte*>(&slots[thread % kThreads][offset]));
  }
  Note& note(std::size_t thread) const noexcept { return short_block<Note>(thread, 0); }
  Page& short_last_page(std::size_t thread) const noexcept {
    return short_block<Page>(thread, kNoteBytes);
  }

  alignas(PageHeader)
      std::array<std::array<std::byte, kNoteBytes + kShortLastPageBytes>, kThreads> slots;
  // Used if the short page's commit says that it is too long for its slot.
  std::array<Page, kThreads> long_last_pages;
};
static_assert(sizeof(NoteHeader) == 64 && sizeof(NoteGroup) == 7 * kPageBytes);

// Three clocks, read at one moment.
struct Anchor {
  std::uint64_t ticks;
  std::uint64_t boot_ns;  // CLOCK_BOOTTIME; in version 1, CLOCK_MONOTONIC.
  std::uint64_t utc_ns;
  std::uint64_t checksum;
};

enum class FileKind : std::uint8_t { kFlight, kDump, kCompressedDump };
inline constexpr std::uint64_t kFileMagic = 0x4352542d45524154;  // "TARE-TRC"
inline constexpr std::uint8_t kNonTemporalTrait = 1;
inline constexpr std::uint8_t kRingsTrait = 2;
inline constexpr std::size_t kBlocksPerFrame = 8;  // At most, in a compressed dump.
inline constexpr std::uint64_t kFrozenFlag = 1;
inline constexpr std::uint64_t kClosedFlag = 2;

struct FileHeader {
  std::uint64_t magic;
  std::uint32_t version;
  std::uint32_t unused;
  std::uint64_t checksum;
  FileKind kind;
  Layout layout;
  std::uint8_t traits;
  std::uint8_t ticks_are_tsc;  // Otherwise they are nanoseconds of CLOCK_MONOTONIC.
  std::uint32_t pid;
  std::uint64_t page_count;
  std::uint64_t dictionary_capacity;  // A multiple of kPageBytes.
  std::uint64_t resolution_ns;
  std::array<char, 64> name;
  Anchor first_anchor;
  // The rest changes while the module lives.
  std::array<Anchor, 2> later_anchors;  // Written alternately, so that one is always whole.
  std::uint64_t dictionary_bytes;
  std::uint64_t lost_events;
  std::uint64_t aged_out_events;
  std::uint64_t aged_out_ticks;  // No event later than this has aged out.
  std::uint64_t flags;
};
static_assert(sizeof(FileHeader) == 256);

// A point, such as a suspend, across which ticks don't measure time.
struct ClockBreak {
  std::uint32_t number;  // From 1.
  float ns_per_tick;     // The rate over the longest span between breaks so far.
  std::uint64_t ticks;   // Events from this tick on came after the break.
  // The last anchor before the break, and the first after it.
  std::uint64_t before_ticks;
  std::uint64_t before_boot_ns;
  std::uint64_t after_ticks;
  std::uint64_t after_boot_ns;
  std::uint64_t checksum;
};

// Every trigger that has been raised is kept, left out, or still being saved.
struct TriggerCounts {
  std::uint64_t raised;
  std::uint64_t kept;      // A file has every event from its scope's start to the trigger.
  std::uint64_t left_out;  // No file has all of those.
  std::uint64_t error;     // The errno of the last file that could not be saved, or 0.
};

// The start of a file's first block. In version 1, everything after `header` is zeros.
struct HeaderBlock {
  FileHeader header;
  // Orders the flight files of crashed children. The process that first finds the file sets it.
  std::uint64_t crash_rank;
  std::array<ClockBreak, 64> breaks;  // Indexed by the break's number, modulo 64.
  std::uint64_t note_groups;          // How many follow a flight file's pages.
  TriggerCounts triggers;
  // A dump leaves out the pages that were opened after this. It may have them recoded, and a reader
  // then skips them. 0 if there is no such time.
  std::uint64_t cut_off_ticks;
  // When a dump of a module that was recording was made, by CLOCK_BOOTTIME; otherwise 0.
  std::uint64_t dump_boot_ns;
};
static_assert(sizeof(HeaderBlock) <= kPageBytes);

// Where the NoteGroups start, in a flight file or a module's memory.
constexpr std::uint64_t notes_offset(const FileHeader& header) noexcept {
  return (1 + header.page_count) * kPageBytes + header.dictionary_capacity;
}

constexpr std::uint64_t flight_file_bytes(const HeaderBlock& block) noexcept {
  return notes_offset(block.header) +
         std::min(block.note_groups, kMostNoteGroups) * sizeof(NoteGroup);
}

// The largest dictionary has this much room for sources, and as much again for clients.
inline constexpr std::uint64_t kMostDictionaryRoom = 64 << 20;

enum class EntryKind : std::uint8_t { kSource = 1, kClient = 2 };

// Starts an entry of the dictionary, which is the source map and the client map together.
struct EntryHeader {
  std::uint64_t checksum;  // Of the body alone.
  std::uint32_t body_bytes;
  std::uint16_t id;
  std::uint16_t id_check;  // ~id
};
inline constexpr std::size_t kEntryAlignment = 8;

template <class T>
[[gnu::always_inline]] inline T get(const std::byte* from) noexcept {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
[[gnu::always_inline]] inline std::byte* put(std::byte* to, T value) noexcept {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

std::uint64_t checksum(const void* data, std::size_t size) noexcept;
std::uint64_t checksum(const Anchor& anchor) noexcept;
std::uint64_t checksum(const ClockBreak& clock_break) noexcept;
// Covers only the constant fields of a flight file's header, and all of a dump's.
std::uint64_t checksum(const FileHeader& header) noexcept;
// Covers the committed bytes, which must be within the page.
std::uint64_t checksum(const Page& page) noexcept;
// Covers the bytes below its top, which must be within the note.
std::uint64_t checksum(const Note& note) noexcept;

}  // namespace tare::compact
