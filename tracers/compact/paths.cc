#include "tracers/compact/paths.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

namespace tare::compact {

NumberedPath::NumberedPath(std::string_view path, std::string_view tag,
                           std::uint64_t number) noexcept {
  constexpr std::size_t kMostDigits = 20;
  char* end = text_.data();
  if (path.size() + tag.size() + kMostDigits < text_.size()) {
    end = std::copy(tag.begin(), tag.end(), std::copy(path.begin(), path.end(), end));
    // std::to_chars has a unique symbol, with which a library that links this cannot be unloaded.
    char* const first_digit = end;
    do {
      *end++ = static_cast<char>('0' + number % 10);
    } while ((number /= 10) != 0);
    std::reverse(first_digit, end);
  }
  *end = '\0';
}

bool rename_to_free_name(const char* from, const char* to) noexcept {
  if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return true;
  const bool unsupported = errno == EINVAL || errno == ENOSYS;  // As on NFS.
  return unsupported && link(from, to) == 0 && unlink(from) == 0;
}

bool set_aside(const char* path) noexcept {
  for (std::uint64_t number = 1;; ++number) {
    if (rename_to_free_name(path, NumberedPath(path, ".", number).c_str())) return true;
    if (errno != EEXIST) return false;
  }
}

}  // namespace tare::compact
