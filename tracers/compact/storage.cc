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
constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr std::size_t kMostNoteBytes = kMostNoteGroups * sizeof(NoteGroup);

// Maps a part of a file. It allocates the blocks now, so that a full disk cannot become a SIGBUS
// later.
bool map_blocks(int fd, std::byte* start, std::size_t from, std::size_t to) {
  const auto offset = static_cast<off_t>(from);
  errno = posix_fallocate(fd, offset, static_cast<off_t>(to - from));
  return errno == 0 && mmap(start + from, to - from, kReadWrite, MAP_SHARED | MAP_FIXED, fd,
                            offset) != MAP_FAILED;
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

Reservation::Reservation(std::size_t bytes, std::size_t closed_bytes)
    : bytes_(bytes + closed_bytes) {
  void* data = mmap(nullptr, bytes_, PROT_NONE, kAnonymous, -1, 0);
  if (data == MAP_FAILED || mprotect(data, bytes, kReadWrite) != 0) {
    const std::string cause = std::strerror(errno);
    if (data != MAP_FAILED) munmap(data, bytes_);
    throw UsageError("cannot map " + format_bytes(bytes_) + " for a trace: " + cause,
                     "lower the budget");
  }
  madvise(data, bytes_, MADV_NOHUGEPAGE);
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
      reservation_(total_bytes_ + kHugePageBytes, kMostNoteBytes),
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
      DeletedFile{std::move(reservation_), &header(), flight_file_bytes(block()), std::move(path_)};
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
  file_is_deleted_ = !map_file(place, child_name(place, header()), flight_file_bytes(block()));
}

bool Storage::map_file(const Place& place, const FileName& name, std::size_t used_bytes) noexcept {
  int fd = place.create_locked(name);
  if (fd < 0) return false;
  const bool mapped =
      write_all(fd, start_, used_bytes) && map_blocks(fd, start_, 0, flight_file_bytes(block()));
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
  void* copy = mmap(nullptr, total_bytes_, kReadWrite, kAnonymous, -1, 0);
  if (copy == MAP_FAILED) return false;
  std::memcpy(copy, start_, kPageBytes + dictionary_bytes_at_fork_);
  return mremap(copy, total_bytes_, total_bytes_, MREMAP_MAYMOVE | MREMAP_FIXED, start_) !=
         MAP_FAILED;
}

NoteGroup* Storage::note_group(std::size_t note) noexcept {
  const std::size_t index = note / NoteGroup::kThreads;
  if (index >= kMostNoteGroups) return nullptr;
  if (index >= load_acquire(block().note_groups)) {
    const std::size_t from = flight_file_bytes(block());
    const std::size_t to = total_bytes_ + (index + 1) * sizeof(NoteGroup);
    const bool grown = fd_ >= 0 ? map_blocks(fd_, start_, from, to)
                                : mprotect(start_ + from, to - from, kReadWrite) == 0;
    if (!grown) return nullptr;
    store_release(block().note_groups, index + 1);
  }
  return reinterpret_cast<NoteGroup*>(start_ + total_bytes_) + index;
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
  if (mmap(start_ + total_bytes_, kMostNoteBytes, PROT_NONE, kAnonymous | MAP_FIXED, -1, 0) ==
      MAP_FAILED) {
    std::abort();  // Going on would overwrite the parent's notes.
  }
  is_child_ = true;
  file_is_deleted_ = false;
  block().crash_rank = block().note_groups = 0;
  block().triggers = {};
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
