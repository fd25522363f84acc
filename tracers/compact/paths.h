// File names, handled without allocating so that a signal handler can.
#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <string_view>

namespace tare::compact {

// PATH + TAG + NUMBER. Empty, which no call accepts, if that is too long.
class NumberedPath {
 public:
  NumberedPath(std::string_view path, std::string_view tag, std::uint64_t number) noexcept;
  const char* c_str() const noexcept { return text_.data(); }

 private:
  std::array<char, PATH_MAX> text_;
};

// Renames a file to the first free name of PATH.1, PATH.2 and so on. False, with errno, on failure.
bool set_aside(const char* path) noexcept;

// As rename(), but fails with EEXIST rather than replace a file.
bool rename_to_free_name(const char* from, const char* to) noexcept;

}  // namespace tare::compact
