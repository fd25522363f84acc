#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tare/layout.h"

namespace tare::server {

inline constexpr std::size_t kFieldsPerRecord = 16;
inline constexpr std::size_t kWordsPerField = 6;

struct Text {
  std::array<std::uint64_t, kWordsPerField> words;
};

struct Field {
  Ptr<Field> next;
  Ptr<Text> text;

  static constexpr PointerMask pointers() {
    return pointers_at({offsetof(Field, next), offsetof(Field, text)});
  }
};

// An entry of the cache, or a response. With its fields and their texts, it is 33 objects.
struct Record {
  Ptr<Field> fields;
  std::uint32_t key;
  std::uint32_t hit;  // In a response, 1 if the entry was cached.

  static constexpr PointerMask pointers() { return pointers_at({offsetof(Record, fields)}); }
};

inline constexpr std::uint64_t kRecordBytes =
    sizeof(Record) + kFieldsPerRecord * (sizeof(Field) + sizeof(Text));

// Has the same form in the heap and on a socket.
struct Request {
  std::uint32_t number;
  std::uint32_t key;
};

// A response in one piece outside the heap, as it is on a socket.
struct Reply {
  std::uint32_t key;
  std::uint32_t hit;
  std::array<std::uint64_t, kFieldsPerRecord * kWordsPerField> words;
};

}  // namespace tare::server
