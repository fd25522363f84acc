// The memory of a module: its header, dictionary, pages and notes. They are laid out as in a flight
// file, and mapped from that file if the module has one.
#pragma once

#include <cstddef>
#include <string>

#include "tracers/compact/format.h"
#include "tracers/compact/paths.h"

namespace tare::compact {

// Zeroed address space that takes memory only where it is touched. Throws UsageError.
class Reservation {
 public:
  // It is followed by `closed_bytes` that may not be touched yet, and that no core dump holds.
  explicit Reservation(std::size_t bytes, std::size_t closed_bytes = 0);
  Reservation(Reservation&& other) noexcept;
  ~Reservation();

  std::byte* data() const noexcept { return data_; }

 private:
  std::byte* data_;
  std::size_t bytes_;
};

class Storage {
 public:
  // Keeps the trace in memory alone if `path` is empty. Throws UsageError.
  Storage(const FileHeader& header, const std::string& path, std::uint32_t kept_files);
  Storage(const Storage&) = delete;
  ~Storage();

  HeaderBlock& block() const noexcept { return *reinterpret_cast<HeaderBlock*>(start_); }
  FileHeader& header() const noexcept { return block().header; }
  std::uint32_t kept_files() const noexcept { return kept_files_; }
  std::byte* dictionary() const noexcept { return start_ + kPageBytes; }
  Page* pages() const noexcept { return reinterpret_cast<Page*>(start_ + head_bytes_); }

  // The group of the note of that number. The first call for a group makes room for it, under the
  // module's lock, and returns null if there is none.
  NoteGroup* note_group(std::size_t note) noexcept;

  // In a forked child, leave_parent drops the parent's pages and file, and keeps the dictionary as
  // before_fork found it.
  void before_fork() noexcept;
  void leave_parent() noexcept;
  // Gives a forked child a flight file of its own, if its parent had one and it can be made. No
  // page may be in use.
  void map_child_file() noexcept;

  // close_trace marks the trace as having ended well, and deletes a child's file unless it is
  // frozen. With kAttempted the process may go on after all, as when exec fails, and reopen() then
  // undoes it.
  enum class Ending : std::uint8_t { kCertain, kAttempted };
  void close_trace(Ending ending) noexcept;
  void reopen() noexcept;

 private:
  // Each returns false, with errno set, on failure.
  bool map_file(const Place& place, const FileName& name, std::size_t used_bytes) noexcept;
  bool map_memory() noexcept;

  std::size_t head_bytes_;   // The size of the header and the dictionary.
  std::size_t total_bytes_;  // Those and the pages.
  Reservation reservation_;
  std::byte* start_;
  std::string path_;
  std::uint32_t kept_files_;
  bool is_child_ = false;
  bool file_is_deleted_ = false;
  int fd_ = -1;  // Locked for as long as the process may write the file.
  std::size_t dictionary_bytes_at_fork_ = 0;
  std::uint64_t flags_at_fork_ = 0;
};

}  // namespace tare::compact
