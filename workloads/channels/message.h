#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/base/random.h"
#include "tare/layout.h"

namespace tare::channels {

// A source makes a Message with a payload. Each relay wraps the Message that it receives in
// another.
struct Message {
  Ptr<Message> inner;
  Ptr<Array<std::uint64_t>> payload;
  std::uint64_t value;   // The first word of the payload, or relayed(inner's value).
  std::uint32_t number;  // Unique among all the messages of the run.

  static constexpr PointerMask pointers() {
    return pointers_at({offsetof(Message, inner), offsetof(Message, payload)});
  }
};

inline constexpr std::uint32_t kMostPayloadWords = 8;

constexpr std::uint64_t first_value(std::uint64_t seed, std::uint32_t number) noexcept {
  return Random(seed, number).next();
}
// The length of a payload whose words count up from `first`.
constexpr std::uint32_t payload_words(std::uint64_t first) noexcept {
  return 1 + static_cast<std::uint32_t>(first % kMostPayloadWords);
}
constexpr std::uint64_t relayed(std::uint64_t value) noexcept { return mix(value); }

}  // namespace tare::channels
