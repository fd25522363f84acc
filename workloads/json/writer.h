#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace tare::json {

// A buffer of JSON text, outside the collected heap. Reusing it allocates nothing.
class Writer {
 public:
  explicit Writer(std::size_t expected_bytes) : buffer_(expected_bytes + 1) {}

  void clear() noexcept { used_ = 0; }
  std::string_view text() const noexcept { return {buffer_.data(), used_}; }

  void put(char byte) { *extend(1) = byte; }
  void put(std::string_view bytes) {
    std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }
  void put_integer(std::int64_t value);
  // Appends the contents of a string, or any piece of them. It escapes only what it must, in the
  // shortest way, so that a document never grows.
  void put_escaped(std::string_view bytes);

 private:
  char* extend(std::size_t count) {
    if (buffer_.size() - used_ < count) [[unlikely]] {
      grow(count);
    }
    used_ += count;
    return buffer_.data() + (used_ - count);
  }
  void grow(std::size_t count);

  std::vector<char> buffer_;
  std::size_t used_ = 0;
};

}  // namespace tare::json
