#pragma once

#include <cstdint>

namespace tare::java {

// How large HotSpot makes objects.
struct ObjectSizes {
  std::uint64_t header_bytes;     // 8 if headers are compact, or else 12.
  std::uint64_t reference_bytes;  // 4 if references are compressed, or else 8.

  std::uint64_t object(std::uint64_t references, std::uint64_t other_bytes = 0) const {
    return (header_bytes + references * reference_bytes + other_bytes + 7) / 8 * 8;
  }
  // An array has its length after the header.
  std::uint64_t array_of_bytes(std::uint64_t bytes) const { return object(0, 4 + bytes); }
  std::uint64_t array_of_references(std::uint64_t length) const { return object(length, 4); }
};

}  // namespace tare::java
