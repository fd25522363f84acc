#pragma once

#include <span>
#include <string_view>

#include "tracers/compact/format.h"

namespace tare::compact {

// Reads the body of a dictionary's entry. Past its end it gives zeros, and complete() is false.
class BodyCursor {
 public:
  explicit BodyCursor(std::span<const std::byte> body) : rest_(body) {}

  bool at_end() const { return overrun_ || rest_.empty(); }
  bool complete() const { return !overrun_ && rest_.empty(); }

  template <class T>
  T number() {
    const auto bytes = take(sizeof(T));
    return bytes.empty() ? T{} : get<T>(bytes.data());
  }

  std::string_view text() {
    const auto bytes = take(number<std::uint32_t>());
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

 private:
  std::span<const std::byte> take(std::size_t size) {
    overrun_ = overrun_ || size > rest_.size();
    const auto bytes = rest_.first(overrun_ ? 0 : size);
    rest_ = rest_.subspan(bytes.size());
    return bytes;
  }

  std::span<const std::byte> rest_;
  bool overrun_ = false;
};

}  // namespace tare::compact
