#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "runtime/base/owned_fd.h"

namespace tare::compact {

// An open file that is read at any offset. Everything here throws UsageError on failure.
class TraceFile {
 public:
  // A pipe is copied to a temporary file.
  static TraceFile open(const std::string& path);
  // A file with no name on disk, in $TMPDIR or, failing that, in memory. `name` is for messages.
  static TraceFile temporary(const std::string& name);

  const std::string& name() const noexcept { return name_; }
  int fd() const noexcept { return fd_.get(); }
  std::uint64_t size() const;
  // Whether a module has it as its flight file now.
  bool has_writer() const;

  // Whatever is past the end of the file reads as zeros.
  void read(std::uint64_t offset, void* to, std::size_t size) const;
  void write(std::uint64_t offset, const void* data, std::size_t size) const;
  void append(const void* data, std::size_t size) const;

  // Throws, with errno as the cause.
  [[noreturn]] void fail(const std::string& action) const;

 private:
  explicit TraceFile(std::string name) : name_(std::move(name)) {}

  std::string name_;
  OwnedFd fd_;
};

// The start of a file, which may still be changing, mapped for reading. Throws UsageError.
class FileMapping {
 public:
  FileMapping(const TraceFile& file, std::size_t size);
  FileMapping(const FileMapping&) = delete;
  ~FileMapping();

  const void* data() const noexcept { return data_; }

 private:
  void* data_;
  std::size_t size_;
};

}  // namespace tare::compact
