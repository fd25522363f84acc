// The memory of a module: its header, dictionary and pages, laid out as a flight file, and mapped
// from one if it has one.
#pragma once

#include <cstddef>
#include <string>

#include "tracers/compact/format.h"

namespace tare::compact {

// Zeroed address space that takes memory only where it is touched. Throws UsageError.
class Reservation {
 public:
  explicit Reservation(std::size_t bytes);
  Reservation(const Reservation&) = delete;
  ~Reservation();

  std::byte* data() const noexcept { return data_; }

 private:
  std::byte* data_;
  std::size_t bytes_;
};

class Storage {
 public:
  // In memory alone if `path` is empty. Throws UsageError.
  Storage(const FileHeader& header, const std::string& path);
  Storage(const Storage&) = delete;
  ~Storage();

  FileHeader& header() const noexcept { return *reinterpret_cast<FileHeader*>(start_); }
  std::byte* dictionary() const noexcept { return start_ + kPageBytes; }
  Page* pages() const noexcept { return reinterpret_cast<Page*>(start_ + head_bytes_); }

  // A child leaves its parent's pages and file, and keeps the dictionary as it was at the fork.
  void before_fork() noexcept;
  void leave_parent() noexcept;
  // Gives such a child a file of its own, if its parent had one and it can. No page is in use.
  void map_child_file() noexcept;

 private:
  // Each returns false, with errno set, on failure.
  bool map_file(const char* path) noexcept;
  bool map_memory() noexcept;

  std::size_t head_bytes_;  // The header's and the dictionary's.
  std::size_t total_bytes_;
  Reservation reservation_;
  std::byte* start_;
  std::string path_;
  int fd_ = -1;  // Locked for as long as the process may write the file.
  std::size_t dictionary_bytes_at_fork_ = 0;
  std::uint64_t flags_at_fork_ = 0;
};

}  // namespace tare::compact
