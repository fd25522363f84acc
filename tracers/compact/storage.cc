#include "tracers/compact/storage.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <memory>

#include "runtime/base/errors.h"
#include "runtime/base/units.h"
#include "tracers/compact/paths.h"
#include "tracers/compact/shared_word.h"
#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

constexpr std::size_t kHugePageBytes = 2 * kMiB;
constexpr int kReadWrite = PROT_READ | PROT_WRITE;

enum class Obstacle : std::uint8_t { kNone, kInUse, kForeign, kSystem };

// A reader's test for a live writer holds the lock too, but shared and for a moment.
bool lock_against_writers(int fd) { return flock(fd, LOCK_SH | LOCK_NB) == 0; }

Obstacle clear_file(int fd, const char* path) {
  struct stat status{};
  if (fstat(fd, &status) != 0) return Obstacle::kSystem;
  if (!S_ISREG(status.st_mode)) return Obstacle::kForeign;
  if (!lock_against_writers(fd) && errno == EWOULDBLOCK) return Obstacle::kInUse;
  FileHeader old{};
  if (pread(fd, &old, sizeof old, 0) < 0) return Obstacle::kSystem;
  if (status.st_size > 0 && old.magic != kFileMagic) return Obstacle::kForeign;
  const bool ended_well =
      old.version == kFormatVersion && old.kind == FileKind::kFlight && old.flags == kClosedFlag;
  const bool cleared = status.st_size == 0 || ended_well ? unlink(path) == 0 : set_aside(path);
  return cleared ? Obstacle::kNone : Obstacle::kSystem;
}

// Frees the name. Only the file of a run that ended well, and was not frozen, is deleted.
Obstacle clear_path(const char* path) {
  const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (fd < 0 && errno == ELOOP) return Obstacle::kForeign;
  if (fd < 0) return errno == ENOENT ? Obstacle::kNone : Obstacle::kSystem;
  const Obstacle obstacle = clear_file(fd, path);
  const KeepErrno keep;
  close(fd);
  return obstacle;
}

// Now, so that a full disk cannot become a SIGBUS later.
bool allocate_blocks(int fd, std::size_t bytes) {
  errno = posix_fallocate(fd, 0, static_cast<off_t>(bytes));
  return errno == 0;
}

UsageError flight_file_error(const std::string& path, Obstacle obstacle) {
  const std::string cause = obstacle == Obstacle::kInUse     ? "a running process is tracing to it"
                            : obstacle == Obstacle::kForeign ? "it exists and is not a trace"
                                                             : std::strerror(errno);
  return UsageError(path + ": cannot make a flight file: " + cause, "give another path");
}

}  // namespace

Reservation::Reservation(std::size_t bytes) : bytes_(bytes) {
  void* data = mmap(nullptr, bytes, kReadWrite, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) {
    throw UsageError("cannot map " + format_bytes(bytes) + " for a trace: " + std::strerror(errno),
                     "lower the budget");
  }
  madvise(data, bytes, MADV_NOHUGEPAGE);
  data_ = static_cast<std::byte*>(data);
}

Reservation::~Reservation() { munmap(data_, bytes_); }

Storage::Storage(const FileHeader& header, const std::string& path)
    : head_bytes_(kPageBytes + header.dictionary_capacity),
      total_bytes_(head_bytes_ + header.page_count * kPageBytes),
      reservation_(total_bytes_ + kHugePageBytes),
      start_(reservation_.data()) {
  // Pages in memory start on a huge page, so that tracing takes few of the program's TLB entries.
  if (path.empty()) {
    const auto first_page = reinterpret_cast<std::uintptr_t>(pages());
    start_ += round_up(first_page, kHugePageBytes) - first_page;
    madvise(pages(), total_bytes_ - head_bytes_, MADV_HUGEPAGE);
    madvise(pages(), total_bytes_ - head_bytes_, MADV_WIPEONFORK);  // Spares a parent the copying.
  }
  this->header() = header;
  if (path.empty()) return;
  const Obstacle obstacle = clear_path(path.c_str());
  if (obstacle != Obstacle::kNone) throw flight_file_error(path, obstacle);
  if (!map_file(path.c_str())) throw flight_file_error(path, Obstacle::kSystem);
  // Absolute, for a child that has changed its directory.
  const std::unique_ptr<char, void (*)(void*)> absolute(realpath(path.c_str(), nullptr), std::free);
  path_ = absolute ? absolute.get() : path;
}

Storage::~Storage() {
  __atomic_fetch_or(&header().flags, kClosedFlag, __ATOMIC_RELEASE);
  if (fd_ >= 0) close(fd_);
}

bool Storage::map_file(const char* path) noexcept {
  const int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0) return false;
  flock(fd, LOCK_EX);
  if (write_all(fd, start_, kPageBytes + header().dictionary_bytes) &&
      allocate_blocks(fd, total_bytes_) &&
      mmap(start_, total_bytes_, kReadWrite, MAP_SHARED | MAP_FIXED, fd, 0) != MAP_FAILED) {
    fd_ = fd;
    return true;
  }
  const KeepErrno keep;
  unlink(path);
  close(fd);
  return false;
}

bool Storage::map_memory() noexcept {
  void* copy =
      mmap(nullptr, total_bytes_, kReadWrite, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (copy == MAP_FAILED) return false;
  std::memcpy(copy, start_, kPageBytes + dictionary_bytes_at_fork_);
  return mremap(copy, total_bytes_, total_bytes_, MREMAP_MAYMOVE | MREMAP_FIXED, start_) !=
         MAP_FAILED;
}

void Storage::before_fork() noexcept {
  dictionary_bytes_at_fork_ = header().dictionary_bytes;
  flags_at_fork_ = load_relaxed(header().flags);
}

void Storage::leave_parent() noexcept {
  if (fd_ >= 0) {
    if (!map_memory()) std::abort();  // To go on would be to write over the parent's trace.
    close(fd_);
    fd_ = -1;
  } else if (madvise(pages(), total_bytes_ - head_bytes_, MADV_DONTNEED) != 0) {
    std::memset(start_ + head_bytes_, 0, total_bytes_ - head_bytes_);
  }
  FileHeader& own = header();
  own.pid = getpid();
  own.checksum = checksum(own);
  own.dictionary_bytes = dictionary_bytes_at_fork_;
  own.flags = flags_at_fork_;
  own.lost_events = own.aged_out_events = own.aged_out_ticks = 0;
}

void Storage::map_child_file() noexcept {
  if (path_.empty() || fd_ >= 0) return;
  const NumberedPath path(path_, ".pid", header().pid);
  if (clear_path(path.c_str()) == Obstacle::kNone) map_file(path.c_str());
}

}  // namespace tare::compact
