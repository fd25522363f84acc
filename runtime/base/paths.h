// Paths and folders. Every function that can fail throws UsageError, naming the path.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/strings.h"

namespace tare {

// A new private folder under TMPDIR. The destructor removes it with all that it holds, except in a
// forked child, whose parent may still need it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const noexcept { return path_; }
  std::string operator/(std::string_view name) const { return path_ + '/' + std::string(name); }

 private:
  std::string path_;
  pid_t owner_;
};

bool path_exists(const std::string& path);
bool is_folder(const std::string& path);
// Whether reading `path` would use it up, as with a pipe or a terminal.
bool is_stream(const std::string& path);
// The names in a folder, sorted. Empty if it is missing or can't be read.
Strings folder_entries(const std::string& folder);

// The folder that holds `path`; "." for a bare name.
std::string folder_of(const std::string& path);
// A relative `path` joined to `folder`; an absolute one stays as it is.
std::string path_from(const std::string& folder, const std::string& path);
// With links resolved, as far as the path exists.
std::string absolute_path(const std::string& path);
std::string own_program_path();
// The full path of a program on PATH, or empty.
std::string find_program(const std::string& name);

void make_folders(const std::string& path);
void move_path(const std::string& from, const std::string& to);
void remove_tree(const std::string& path) noexcept;

// A hash that tells a changed file from an unchanged one. It is no defence against forgery.
std::uint64_t digest_of_file(const std::string& path);

}  // namespace tare
