// What the runner needs of the file system. Every function that can fail throws UsageError.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace tare {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) noexcept : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const noexcept { return fd_; }
  void close() noexcept;

 private:
  int fd_;
};

// A new private folder under TMPDIR, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const noexcept { return path_; }

 private:
  std::string path_;
};

bool path_exists(const std::string& path);
bool is_folder(const std::string& path);
// Whether reading `path` would use it up, as with a pipe or a terminal.
bool is_stream(const std::string& path);

// "." for a bare name.
std::string folder_of(const std::string& path);
// `path` as seen from `folder`; an absolute one stays as it is.
std::string path_from(const std::string& folder, const std::string& path);
std::string absolute_path(const std::string& path);
std::string own_program_path();
// The full path of a program on PATH, or empty.
std::string find_program(const std::string& name);

void make_folders(const std::string& path);
void move_path(const std::string& from, const std::string& to);
void remove_tree(const std::string& path) noexcept;

// Tells a changed file from an unchanged one. It is no defence against forgery.
std::uint64_t digest_of_file(const std::string& path);

}  // namespace tare
