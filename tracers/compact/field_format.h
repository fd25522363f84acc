// The stored form of an event's fields and of its level: a part of format.h.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tare::compact {

// An event's severity. One without any is recorded whatever a module's threshold is.
enum class Level : std::uint8_t { kTrace, kDebug, kInfo, kWarning, kError, kCritical, kNone };
inline constexpr std::array<std::string_view, 6> kLevelNames{"trace",   "debug", "info",
                                                             "warning", "error", "critical"};

enum class Type : std::uint8_t {
  kU8,
  kU16,
  kU32,
  kU64,
  kI8,
  kI16,
  kI32,
  kI64,
  kF32,
  kF64,
  kBool,
  kChar,
  kPointer,
  kClient,
  kString,
  kBytes,
};

constexpr bool is_blob(Type type) noexcept { return type >= Type::kString; }

// The stored size. For a string or span, it is that of the first byte.
constexpr std::size_t bytes_of(Type type) noexcept {
  constexpr std::array<std::uint8_t, 16> kBytes{1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 1, 1, 8, 2, 1, 1};
  return kBytes[static_cast<std::size_t>(type)];
}

inline constexpr std::size_t kMaxFields = 16;

// A source may describe its format's arguments, one after another. Each description starts with one
// of these, and takes the source's next fields.
enum class ArgumentKind : std::uint8_t {
  kField,      // One field, as it is.
  kDuration,   // A count. The period follows, as a numerator and a denominator of 8 bytes each.
  kTime,       // Likewise, since 1970 in UTC.
  kErrorCode,  // A category's name, and a number.
  kParts,      // A format follows as a text, then the number of its arguments, then theirs.
  // Each of these stands alone, and says that the format is not in fmt's syntax.
  kPrintf,  // A byte follows for each argument: the index of its field.
  kText,    // The format is the message.
};

// A string or byte span starts with one byte: its length, or one of two marks. After kLongMark come
// 2 bytes that hold the length, plus kCutFlag if the rest was left out. Before version 3, kLongMark
// was followed at once by the first kShortStringBytes bytes of a string that was cut.
inline constexpr std::size_t kShortStringBytes = 253;
inline constexpr std::uint8_t kNullMark = 254;
inline constexpr std::uint8_t kLongMark = 255;
inline constexpr std::uint16_t kCutFlag = 1U << 15;

// The most that fits an empty page, in every layout and context.
inline constexpr std::size_t kMaxStringBytes = 4000;
inline constexpr std::size_t kMaxPayloadBytes = kMaxStringBytes + 3;

// Stored in place of a client's ID. The client's name then follows the event's fields, as a string.
inline constexpr std::uint16_t kUnnumberedClient = 0xffff;

inline constexpr std::size_t kMaxClientNameBytes = kShortStringBytes;

}  // namespace tare::compact
