#include "tracers/compact/paths.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "tracers/compact/format.h"
#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

// The path up to and including its last slash; empty if it has none.
std::string_view folder_part(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

// Out of line, so that its buffer is off the stack when the caller goes on.
[[gnu::noinline]] int open_folder(std::string_view folder) {
  std::array<char, PATH_MAX + 1> text;
  text[folder.copy(text.data(), PATH_MAX)] = '\0';
  return open(folder.empty() ? "." : text.data(), O_PATH | O_DIRECTORY | O_CLOEXEC);
}

}  // namespace

FileName::FileName(std::string_view name) noexcept { append(name); }

FileName FileName::with(std::string_view tag, std::uint64_t number) const noexcept {
  // Not std::to_chars, whose unique symbol would stop a library that links this from being
  // unloaded.
  std::array<char, 20> digits;
  auto first = digits.end();
  do {
    *--first = static_cast<char>('0' + number % 10);
  } while ((number /= 10) != 0);
  FileName longer = *this;
  longer.append(tag);
  longer.append({first, digits.end()});
  return longer;
}

void FileName::append(std::string_view text) noexcept {
  const std::size_t used = view().size();
  text.copy(text_.data() + used, text_.size() - 1 - used);
}

Place::Place(const char* path) noexcept
    : folder_(open_folder(folder_part(path))), name_(path + folder_part(path).size()) {}

Place::~Place() {
  const KeepErrno keep;
  if (found()) close(folder_);
}

int Place::create_locked(const FileName& file) const noexcept {
  const int fd = openat(folder_, file.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  // Another process may hold the lock for a moment, to see whether the file is in use.
  while (fd >= 0 && flock(fd, LOCK_EX) != 0 && errno == EINTR) continue;
  struct stat status{};
  if (fd < 0 || fstat(fd, &status) != 0 || status.st_nlink != 0) return fd;
  // That process found the file empty and unlocked, and has deleted it to make its own.
  close(fd);
  errno = EEXIST;
  return -1;
}

bool Place::remove(const FileName& file) const noexcept {
  return unlinkat(folder_, file.c_str(), 0) == 0;
}

bool Place::rename(const FileName& from, const FileName& to) const noexcept {
  if (renameat2(folder_, from.c_str(), folder_, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  const bool unsupported = errno == EINVAL || errno == ENOSYS;  // As on NFS.
  return unsupported && linkat(folder_, from.c_str(), folder_, to.c_str(), 0) == 0 && remove(from);
}

void Place::list(std::string_view tag, FunctionRef<void(std::string_view)> visit) const noexcept {
  const int fd = openat(folder_, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0) return;
  alignas(dirent64) std::array<std::byte, 1024> entries{};
  for (ssize_t size = 0; (size = getdents64(fd, entries.data(), entries.size())) > 0;) {
    for (const std::byte* at = entries.data(); at < entries.data() + size;
         at += get<std::uint16_t>(at + offsetof(dirent64, d_reclen))) {
      std::string_view rest = reinterpret_cast<const char*>(at + offsetof(dirent64, d_name));
      if (!rest.starts_with(name_.view())) continue;
      rest.remove_prefix(name_.view().size());
      if (rest.starts_with(tag)) visit(rest.substr(tag.size()));
    }
  }
  close(fd);
}

}  // namespace tare::compact
