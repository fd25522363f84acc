#include "tracers/compact/old_files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bitset>
#include <ctime>
#include <span>
#include <tuple>

#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

// Opens and classifies whatever file has a name. It takes a shared lock, as a reader does, so only
// a writer's lock makes the file count as in use.
class OldFile {
 public:
  OldFile(const Place& place, const FileName& name, int mode = O_RDONLY)
      : fd_(openat(place.folder(), name.c_str(), mode | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW)),
        occupant_(examine()) {}
  OldFile(const OldFile&) = delete;
  ~OldFile() {
    const KeepErrno keep;
    if (fd_ < 0) return;
    flock(fd_, LOCK_UN);  // Otherwise a child that another thread has forked would keep the lock.
    close(fd_);
  }

  Occupant occupant() const { return occupant_; }
  const FileHeader& header() const { return header_; }

  // Takes an exclusive lock, so that no other process clears the name meanwhile. Returns false if
  // another process has a lock on the file, or has cleared the name already.
  bool claim(const Place& place, const FileName& name) const {
    if (flock(fd_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
    struct stat own{};
    struct stat named{};
    return fstat(fd_, &own) == 0 &&
           fstatat(place.folder(), name.c_str(), &named, AT_SYMLINK_NOFOLLOW) == 0 &&
           own.st_ino == named.st_ino;
  }

  std::uint64_t crash_rank() const {
    std::uint64_t rank = 0;
    return pread(fd_, &rank, sizeof rank, offsetof(HeaderBlock, crash_rank)) > 0 ? rank : 0;
  }
  bool set_crash_rank(std::uint64_t rank) const {
    return pwrite(fd_, &rank, sizeof rank, offsetof(HeaderBlock, crash_rank)) > 0;
  }

 private:
  Occupant examine() {
    if (fd_ < 0 && (errno == ELOOP || errno == ENXIO)) return Occupant::kForeign;
    if (fd_ < 0) return errno == ENOENT ? Occupant::kNone : Occupant::kUnknown;
    struct stat status{};
    if (fstat(fd_, &status) != 0) return Occupant::kUnknown;
    if (!S_ISREG(status.st_mode)) return Occupant::kForeign;
    const bool in_use = flock(fd_, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    const ssize_t size = pread(fd_, &header_, sizeof header_, 0);
    if (in_use) return Occupant::kInUse;
    if (size <= 0) return size == 0 ? Occupant::kEmpty : Occupant::kUnknown;
    if (header_.magic != kFileMagic) return Occupant::kForeign;
    const bool ended_well = is_known_version(header_.version) &&
                            header_.kind == FileKind::kFlight && header_.flags == kClosedFlag;
    return ended_well ? Occupant::kEndedWell : Occupant::kEvidence;
  }

  int fd_;
  FileHeader header_{};
  Occupant occupant_;
};

// Removes the digits that `text` starts with, and returns their value.
std::uint64_t take_number(std::string_view& text) {
  std::uint64_t number = 0;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1)) {
    number = number * 10 + (text[0] - '0');
  }
  return number;
}

// NAME.pidPID, or NAME.pidPID.COPY if a later child had the same ID.
struct ChildFile {
  static constexpr std::uint64_t kUnranked = ~std::uint64_t{0};

  FileName name_in(const Place& place) const {
    const FileName name = place.name().with(kChildTag, pid);
    return copy == 0 ? name : name.with(".", copy);
  }
  bool operator<(const ChildFile& other) const {
    return std::tie(rank, last_utc_ns, pid) < std::tie(other.rank, other.last_utc_ns, other.pid);
  }

  std::uint32_t pid = 0;
  std::uint32_t copy = 0;
  std::uint64_t rank = 0;
  std::uint64_t last_utc_ns = 0;
};

// Deletes the file if its child ended well. If the child crashed, fills in its rank and time and
// returns true.
bool settle_child(const Place& place, ChildFile& child) {
  const OldFile file(place, child.name_in(place));
  const FileHeader& header = file.header();
  if (header.kind != FileKind::kFlight || header.pid != child.pid) return false;
  if (file.occupant() == Occupant::kEndedWell) place.remove(child.name_in(place));
  if (file.occupant() != Occupant::kEvidence) return false;
  const std::uint64_t rank = file.crash_rank();
  child.rank = rank == 0 ? ChildFile::kUnranked : rank;
  child.last_utc_ns = std::max(header.later_anchors[0].utc_ns, header.later_anchors[1].utc_ns);
  return true;
}

}  // namespace

Occupant clear_name(const Place& place, const FileName& name, std::uint32_t kept) noexcept {
  // Waits up to a second for the lock. A shared lock that lasts longer is some other program's, and
  // is ignored.
  constexpr timespec kPause{.tv_nsec = 1'000'000};
  for (int pauses_left = 1000;; --pauses_left, nanosleep(&kPause, nullptr)) {
    const OldFile file(place, name);
    const Occupant occupant = file.occupant();
    const bool is_worthless = occupant == Occupant::kEmpty || occupant == Occupant::kEndedWell;
    if (!is_worthless && occupant != Occupant::kEvidence) return occupant;
    if (!file.claim(place, name) && pauses_left > 0) continue;
    const bool cleared =
        is_worthless ? place.remove(name) || errno == ENOENT : set_aside(place, name, kept);
    return cleared ? Occupant::kNone : Occupant::kUnknown;
  }
}

bool set_aside(const Place& place, const FileName& name, std::uint32_t kept) noexcept {
  // Another process may be doing the same. No rename replaces a file, so the loser of a race just
  // retries.
  for (;;) {
    // The series skips the numbers that other files have.
    std::array<std::uint32_t, kMostKeptFiles> numbers{};
    std::bitset<kMostKeptFiles> taken;
    for (std::uint32_t count = 0, number = 1; count < kept; ++number) {
      const OldFile file(place, name.with(".", number));
      // A dump is still locked for a moment after it has been put in place.
      const Occupant occupant =
          file.occupant() == Occupant::kInUse && file.header().kind != FileKind::kFlight
              ? Occupant::kEvidence
              : file.occupant();
      if (occupant == Occupant::kUnknown && errno != EACCES) return false;
      if (occupant != Occupant::kNone && occupant != Occupant::kEvidence) continue;
      taken[count] = occupant == Occupant::kEvidence;
      numbers[count++] = number;
    }
    const auto nth = [&](std::uint32_t index) { return name.with(".", numbers[index]); };
    bool going_well = true;
    if (taken.count() == kept) {
      going_well = place.remove(nth(1));
      taken[1] = false;
    }
    std::uint32_t end = 0;
    for (std::uint32_t from = 0; from < kept && going_well; ++from) {
      if (!taken[from]) continue;
      going_well = from == end || place.rename(nth(from), nth(end));
      ++end;
    }
    if (going_well && (place.rename(name, nth(end)) || errno == ENOENT)) return true;
    if (errno != EEXIST && errno != ENOENT) return false;
  }
}

// A file doesn't say when its process died, which may be long after its last event. So each crash
// is given a rank when it is first found, and only those found together are ordered by their
// clocks.
void prune_children(const Place& place, std::uint32_t kept) noexcept {
  std::array<ChildFile, kMostKeptFiles + 1> crashes;  // The oldest first.
  std::uint32_t count = 0;
  std::uint64_t last_rank = 0;
  place.list(kChildTag, [&](std::string_view rest) {
    ChildFile child{.pid = static_cast<std::uint32_t>(take_number(rest))};
    if (rest.starts_with('.') && rest.size() <= 3) {
      rest.remove_prefix(1);
      child.copy = take_number(rest);
    }
    if (!rest.empty() || !settle_child(place, child)) return;
    if (child.rank != ChildFile::kUnranked) last_rank = std::max(last_rank, child.rank);
    const auto end = crashes.begin() + count;
    const auto at = std::lower_bound(crashes.begin(), end, child);
    if (at != end && !(child < *at) && at->copy == child.copy) return;  // Listed twice.
    std::move_backward(at, end, end + 1);
    *at = child;
    if (++count <= kept) return;
    place.remove(crashes[1].name_in(place));
    std::move(crashes.begin() + 2, end + 1, crashes.begin() + 1);
    --count;
  });
  for (const ChildFile& child : std::span(crashes).first(count)) {
    if (child.rank != ChildFile::kUnranked) continue;
    const OldFile file(place, child.name_in(place), O_RDWR);
    if (file.occupant() == Occupant::kEvidence) file.set_crash_rank(++last_rank);
  }
}

void remove_unfinished_dumps(const Place& place) noexcept {
  place.list(kUnfinishedDumpTag, [&](std::string_view rest) {
    // The tracer numbers these files with a reading of the clock. A file with a small number is a
    // user's.
    constexpr std::uint64_t kLeastTicks = 1'000'000'000;
    const std::uint64_t number = take_number(rest);
    if (!rest.empty() || number < kLeastTicks) return;
    const FileName name = place.name().with(kUnfinishedDumpTag, number);
    if (OldFile(place, name).occupant() == Occupant::kEvidence) place.remove(name);
  });
}

}  // namespace tare::compact
