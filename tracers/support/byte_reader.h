// Takes unaligned values, in native byte order, from the front of a buffer.
#pragma once

#include <stdexcept>
#include <string_view>

namespace tare {

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::string_view take_bytes(std::size_t count) {
    if (count > rest_.size()) throw std::runtime_error("a trace ends in the middle of a record");
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }

  template <class T>
  T take() {
    T value;
    take_bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

 private:
  std::string_view rest_;
};

}  // namespace tare
