// The stored form of a trace, the same in memory, in a flight file and in a dump.
// docs/formats.md draws it. A change here needs a new kFormatVersion and a new fixture.
//
// Checksums. In 64-bit arithmetic, start from the length, fold in each whole 8-byte word, and then
// the remaining 0 to 7 bytes as one more word:
//   fold(sum, word) = p xor (p >> 32), where p = (sum xor word) * 0x9e3779b97f4a7c15 + 1
// A header's checksum covers its bytes 24 to 151 in a flight file, and 24 to 255 in a dump. A
// page's is the fold of two checksums: that of its bytes 0 to 55, and that of its records.
//
// Times. Clock breaks cut the ticks into stretches. If `first` and `last` are the anchors at the
// ends of an event's stretch, and `newest` is the header's newest intact anchor:
//   boot = last.boot + (ticks - last.ticks) * (last.boot - first.boot) / (last.ticks - first.ticks)
//   utc  = newest.utc + boot - newest.boot
// reader/utc_clock.cc handles stretches that are too short to give a rate.
//
// A process holds an exclusive flock on its flight file. A file that is neither locked nor closed
// was left by a crash. Version 1 has no clock breaks, and all of its clients have IDs.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tare::compact {

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

inline constexpr std::uint32_t kFormatVersion = 2;
// Each version only adds to the one before, so one reader serves them all.
constexpr bool is_known_version(std::uint32_t version) noexcept {
  return version >= 1 && version <= kFormatVersion;
}

inline constexpr std::size_t kPageBytes = 4096;

enum class Layout : std::uint8_t { kPacked, kTlv };
enum class Context : std::uint8_t { kTask, kCpu };

enum class Type : std::uint8_t {
  kU8,
  kU16,
  kU32,
  kU64,
  kI8,
  kI16,
  kI32,
  kI64,
  kF32,
  kF64,
  kBool,
  kChar,
  kPointer,
  kClient,
  kString,
  kBytes,
};

inline constexpr std::size_t kMaxFields = 16;

// A string or byte span starts with one byte: its length, or one of two marks.
inline constexpr std::size_t kMaxStringBytes = 253;
inline constexpr std::uint8_t kNullMark = 254;
inline constexpr std::uint8_t kCutMark = 255;  // kMaxStringBytes bytes follow.

// Stored in place of a client's ID. The client's name then follows the event's fields, as a string.
inline constexpr std::uint16_t kUnnumberedClient = 0xffff;

// A record's header holds a code and a value. From kFirstSource up, the code names the source of an
// event, and the value is the ticks since the page's previous event.
enum Code : std::uint16_t {
  kSkipTime = 1,    // Adds value << kDeltaBits ticks.
  kSetTime = 2,     // The time follows, in 8 bytes.
  kTask = 3,        // Later events are those of task `value`.
  kWideTask = 4,    // Likewise, of the task that follows in 4 bytes.
  kCpu = 5,         // Later events are those of CPU `value`.
  kWideSource = 6,  // An event whose code follows in 2 bytes.
  kFirstSource = 8,
};

inline constexpr unsigned kCodeBits = 10;
inline constexpr unsigned kDeltaBits = 32 - kCodeBits;

// PageHeader::commit is events << 16 | bytes, so that one store publishes both.
inline constexpr std::uint32_t kOneEvent = 1U << 16;
constexpr std::size_t bytes_of(std::uint32_t commit) noexcept { return commit % kOneEvent; }
constexpr std::uint32_t events_of(std::uint32_t commit) noexcept { return commit / kOneEvent; }

inline constexpr std::uint32_t kPageMagic = 0x45474150;  // "PAGE"
inline constexpr std::uint32_t kFirstCpuLane = 1U << 31;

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
  std::array<std::uint8_t, 3> unused;
  std::uint64_t sealed_ticks;  // The page's age for recycling; 0 while it is open.
  std::uint64_t checksum;      // In dumps only.
};

struct Page : PageHeader {
  std::array<std::byte, kPageBytes - sizeof(PageHeader)> records;

  std::byte* at(std::size_t offset) noexcept { return reinterpret_cast<std::byte*>(this) + offset; }
  const std::byte* at(std::size_t offset) const noexcept {
    return reinterpret_cast<const std::byte*>(this) + offset;
  }
};
static_assert(sizeof(PageHeader) == 64 && sizeof(Page) == kPageBytes);

// Three clocks, read at one moment.
struct Anchor {
  std::uint64_t ticks;
  std::uint64_t boot_ns;  // CLOCK_BOOTTIME; in version 1, CLOCK_MONOTONIC.
  std::uint64_t utc_ns;
  std::uint64_t checksum;
};

enum class FileKind : std::uint8_t { kFlight, kDump };
inline constexpr std::uint64_t kFileMagic = 0x4352542d45524154;  // "TARE-TRC"
inline constexpr std::uint8_t kNonTemporalTrait = 1;
inline constexpr std::uint8_t kRingsTrait = 2;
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

// The start of a file's first block. In version 1, everything after `header` is zeros.
struct HeaderBlock {
  FileHeader header;
  // Orders the flight files of crashed children. The process that first finds the file sets it.
  std::uint64_t crash_rank;
  std::array<ClockBreak, 64> breaks;  // Indexed by the break's number, modulo 64.
};
static_assert(sizeof(HeaderBlock) <= kPageBytes);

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

constexpr std::size_t round_up(std::size_t size, std::size_t unit) noexcept {
  return (size + unit - 1) / unit * unit;
}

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

}  // namespace tare::compact
