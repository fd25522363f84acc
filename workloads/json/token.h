#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tare::json {

inline constexpr std::size_t kMaxDepth = 1000;  // The outermost container is at depth 1.

// Long strings and runs are handled in pieces of this size, with a safepoint after each.
inline constexpr std::size_t kPieceBytes = 4096;

// By byte: whether it is ASCII that a string may hold with no escape.
inline constexpr std::array<bool, 256> kIsPlain = [] {
  std::array<bool, 256> plain{};
  for (std::size_t byte = ' '; byte < 0x80; ++byte) plain[byte] = byte != '"' && byte != '\\';
  return plain;
}();

enum class Kind : std::uint32_t {
  kNull,
  kFalse,
  kTrue,
  kInteger,  // Fits 64 signed bits.
  kNumber,   // Any other number, -0 too. It is kept as it was spelt, so nothing is rounded.
  kString,
  kKey,
  kArray,  // As tokens, these two open a container and kClose ends it.
  kObject,
  kClose,
  kEnd,  // Of the document.
};

struct Token {
  Kind kind = Kind::kEnd;
  std::string_view text;     // Of a kNumber, or of a kString or kKey after unescaping.
  std::int64_t integer = 0;  // Of a kInteger.
  Kind closed = Kind::kEnd;  // For kClose: which kind of container,
  std::uint32_t items = 0;   // and how many elements or members it had.

  // For kClose: how many values and keys the container had.
  std::uint32_t children() const noexcept { return closed == Kind::kObject ? 2 * items : items; }
};

}  // namespace tare::json
