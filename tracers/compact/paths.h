// File names and folders, handled without allocating so that a signal handler can use them.
#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <string_view>

#include "runtime/base/function_ref.h"

namespace tare::compact {

// A name within a folder. An overlong name is cut to NAME_MAX + 1 bytes, so that every system call
// still refuses it.
class FileName {
 public:
  explicit FileName(std::string_view name) noexcept;

  // This name, then the tag, then the number.
  FileName with(std::string_view tag, std::uint64_t number) const noexcept;
  FileName with(std::string_view tag) const noexcept {
    FileName name = *this;
    name.append(tag);
    return name;
  }

  const char* c_str() const noexcept { return text_.data(); }
  std::string_view view() const noexcept { return text_.data(); }

 private:
  void append(std::string_view text) noexcept;

  std::array<char, NAME_MAX + 2> text_{};
};

// The open folder of a path, and the path's last component. Calls that return false set errno.
class Place {
 public:
  explicit Place(const char* path) noexcept;
  Place(const Place&) = delete;
  ~Place();

  bool found() const noexcept { return folder_ >= 0; }
  int folder() const noexcept { return folder_; }
  const FileName& name() const noexcept { return name_; }

  // Makes a file that only its owner can read, and locks it. Returns the descriptor, or -1.
  int create_locked(const FileName& file) const noexcept;
  bool remove(const FileName& file) const noexcept;
  // As rename(), but fails with EEXIST rather than replace a file.
  bool rename(const FileName& from, const FileName& to) const noexcept;

  // Calls visit(rest) for each file whose name is name(), then `tag`, then `rest`.
  void list(std::string_view tag, FunctionRef<void(std::string_view)> visit) const noexcept;

 private:
  int folder_ = -1;
  FileName name_;
};

}  // namespace tare::compact
