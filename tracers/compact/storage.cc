#include "tracers/compact/storage.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

#include "runtime/base/errors.h"
#include "runtime/base/memory.h"
#include "runtime/base/units.h"
#include "tracers/compact/old_files.h"
#include "tracers/compact/shared_word.h"
#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

constexpr int kReadWrite = PROT_READ | PROT_WRITE;

// Allocates the file's blocks now, so that a full disk cannot become a SIGBUS later.
bool allocate_blocks(int fd, std::size_t bytes) {
  errno = posix_fallocate(fd, 0, static_cast<off_t>(bytes));
  return errno == 0;
}

UsageError flight_file_error(const std::string& path, Occupant obstacle) {
  const std::string cause = obstacle == Occupant::kInUse     ? "a running process is tracing to it"
                            : obstacle == Occupant::kForeign ? "it exists and is not a trace"
                                                             : std::strerror(errno);
  return UsageError(path + ": cannot make a flight file: " + cause, "give another path");
}

// The folder has a link for each thread, besides the usual two.
bool has_one_thread() {
  struct stat status{};
  return stat("/proc/self/task", &status) == 0 && status.st_nlink == 3;
}

FileName child_name(const Place& place, const FileHeader& header) {
  return place.name().with(kChildTag, header.pid);
}

// exit(1) destroys a static module just as exit(0) does, and the status is known only afterwards.
// So a child keeps its destroyed module's deleted file mapped, to write it back if the exit is a
// failure.
struct DeletedFile {
  Reservation mapping;
  FileHeader* start;
  std::size_t bytes;
  std::string parent_path;
};

void restore_after_failure(int status, void* deleted_file) {
  const std::unique_ptr<DeletedFile> file(static_cast<DeletedFile*>(deleted_file));
  if (status == 0 || std::cmp_not_equal(file->start->pid, getpid())) return;
  file->start->flags &= ~kClosedFlag;
  const Place place(file->parent_path.c_str());
  const FileName name = child_name(place, *file->start);
  const int fd = place.create_locked(name);
  if (fd < 0) return;
  if (!write_all(fd, file->start, file->bytes)) place.remove(name);
  close(fd);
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

Reservation::Reservation(Reservation&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)), bytes_(other.bytes_) {}

Reservation::~Reservation() {
  if (data_ != nullptr) munmap(data_, bytes_);
}

Storage::Storage(const FileHeader& header, const std::string& path, std::uint32_t kept_files)
    : head_bytes_(kPageBytes + header.dictionary_capacity),
      total_bytes_(head_bytes_ + header.page_count * kPageBytes),
      reservation_(total_bytes_ + kHugePageBytes),
      start_(reservation_.data()),
      kept_files_(kept_files) {
  // Pages in memory start on a huge page, so that tracing takes few of the program's TLB entries.
  if (path.empty()) {
    const auto first_page = reinterpret_cast<std::uintptr_t>(pages());
    start_ += round_up(first_page, kHugePageBytes) - first_page;
    madvise(pages(), total_bytes_ - head_bytes_, MADV_HUGEPAGE);
    // Spares a parent the copy-on-write faults after a fork.
    madvise(pages(), total_bytes_ - head_bytes_, MADV_WIPEONFORK);
  }
  this->header() = header;
  if (path.empty()) return;
  const Place place(path.c_str());
  const Occupant obstacle =
      place.found() ? clear_name(place, place.name(), kept_files_) : Occupant::kUnknown;
  if (obstacle != Occupant::kNone) throw flight_file_error(path, obstacle);
  prune_children(place, kept_files_);
  if (!map_file(place, place.name(), kPageBytes)) {
    throw flight_file_error(path, errno == EEXIST ? Occupant::kInUse : Occupant::kUnknown);
  }
  // Absolute, for a child that has changed its directory.
  const std::unique_ptr<char, void (*)(void*)> absolute(realpath(path.c_str(), nullptr), std::free);
  path_ = absolute ? absolute.get() : path;
}

Storage::~Storage() {
  close_trace(Ending::kCertain);
  if (fd_ >= 0) close(fd_);
  if (!file_is_deleted_) return;
  auto* const file = new (std::nothrow)
      DeletedFile{std::move(reservation_), &header(), total_bytes_, std::move(path_)};
  if (file != nullptr && on_exit(restore_after_failure, file) != 0) delete file;
}

void Storage::close_trace(Ending ending) noexcept {
  const std::uint64_t flags = __atomic_or_fetch(&header().flags, kClosedFlag, __ATOMIC_RELEASE);
  if (fd_ < 0 || file_is_deleted_) return;
  const Place place(path_.c_str());
  if (!is_child_) return prune_children(place, kept_files_);
  // If other threads are writing, reopen() could not copy the trace to a new file. So the file is
  // not deleted now, but left for the next prune_children().
  if (flags == kClosedFlag && (ending == Ending::kCertain || has_one_thread())) {
    file_is_deleted_ = place.remove(child_name(place, header()));
  }
}

void Storage::reopen() noexcept {
  __atomic_fetch_and(&header().flags, ~kClosedFlag, __ATOMIC_RELEASE);
  if (!file_is_deleted_) return;
  const Place place(path_.c_str());
  file_is_deleted_ = !map_file(place, child_name(place, header()), total_bytes_);
}

bool Storage::map_file(const Place& place, const FileName& name, std::size_t used_bytes) noexcept {
  int fd = place.create_locked(name);
  if (fd < 0) return false;
  const bool mapped =
      write_all(fd, start_, used_bytes) && allocate_blocks(fd, total_bytes_) &&
      mmap(start_, total_bytes_, kReadWrite, MAP_SHARED | MAP_FIXED, fd, 0) != MAP_FAILED;
  const KeepErrno keep;
  if (mapped) {
    std::swap(fd, fd_);
  } else {
    place.remove(name);
  }
  if (fd >= 0) close(fd);
  return mapped;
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
    if (!map_memory()) std::abort();  // Going on would overwrite the parent's trace.
    close(fd_);
    fd_ = -1;
  } else if (madvise(pages(), total_bytes_ - head_bytes_, MADV_DONTNEED) != 0) {
    std::memset(start_ + head_bytes_, 0, total_bytes_ - head_bytes_);
  }
  is_child_ = true;
  file_is_deleted_ = false;
  block().crash_rank = 0;
  FileHeader& own = header();
  own.pid = getpid();
  own.checksum = checksum(own);
  own.dictionary_bytes = dictionary_bytes_at_fork_;
  own.flags = flags_at_fork_ & kFrozenFlag;
  own.lost_events = own.aged_out_events = own.aged_out_ticks = 0;
}

void Storage::map_child_file() noexcept {
  if (path_.empty() || fd_ >= 0) return;
  const Place place(path_.c_str());
  prune_children(place, kept_files_);
  if (clear_name(place, child_name(place, header()), kept_files_) == Occupant::kNone) {
    map_file(place, child_name(place, header()), kPageBytes + header().dictionary_bytes);
  }
}

}  // namespace tare::compact
