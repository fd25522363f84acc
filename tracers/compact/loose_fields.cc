#include "tracers/compact/loose_fields.h"

#include <algorithm>

namespace tare::compact {
namespace {

std::size_t kept_bytes(const LooseField& field, std::size_t limit) {
  return std::min({field.size, field.most_bytes, limit});
}

bool is_long(const LooseField& field, std::size_t limit) {
  return field.size > std::min(kept_bytes(field, limit), kShortStringBytes);
}

std::size_t payload_bytes(std::span<const LooseField> fields, std::size_t limit) {
  std::size_t bytes = 0;
  for (const LooseField& field : fields) {
    if (field.most_bytes == 0) {
      bytes += field.size;
    } else {
      bytes += (is_long(field, limit) ? 3 : 1) + kept_bytes(field, limit);
    }
  }
  return bytes;
}

// The most bytes that each string may keep.
std::size_t string_limit(std::span<const LooseField> fields) {
  if (payload_bytes(fields, kMaxStringBytes) <= kMaxPayloadBytes) return kMaxStringBytes;
  std::size_t limit = 0;
  for (std::size_t step = std::bit_floor(kMaxStringBytes); step > 0; step /= 2) {
    if (payload_bytes(fields, limit + step) <= kMaxPayloadBytes) limit += step;
  }
  return limit;
}

}  // namespace

std::size_t put_loose_fields(std::span<std::byte, kMaxPayloadBytes> payload,
                             std::span<const LooseField> fields) noexcept {
  const std::size_t limit = string_limit(fields);
  std::byte* to = payload.data();
  for (const LooseField& field : fields) {
    if (field.most_bytes == 0) {
      const void* const from = field.data != nullptr ? field.data : &field.bits;
      to = std::copy_n(static_cast<const std::byte*>(from), field.size, to);
      continue;
    }
    const std::size_t size = kept_bytes(field, limit);
    to = is_long(field, limit)
             ? put<std::uint16_t>(put(to, kLongMark), size | (size < field.size ? kCutFlag : 0))
             : put<std::uint8_t>(to, size);
    to = std::copy_n(static_cast<const std::byte*>(field.data), size, to);
  }
  return to - payload.data();
}

}  // namespace tare::compact
