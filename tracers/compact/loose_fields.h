// Writes the payloads that no fast path takes: those with a long string, or with a client's name.
#pragma once

#include <cstdint>
#include <span>

#include "tracers/compact/fields.h"

namespace tare::compact {

// A field whose type is known only at run time. It has no default values, so that an array of them
// costs nothing to make.
struct LooseField {
  std::uint64_t bits;  // A scalar's.
  const void* data;    // A string's, a span's, or that of Packed scalars.
  std::size_t size;
  std::size_t most_bytes;  // Where a string or span is cut; 0 for a scalar.
};

template <Type kKind, bool kMayBeNull>
LooseField loose_blob(const Blob<kKind, kMayBeNull>& blob,
                      std::size_t most_bytes = kMaxStringBytes) noexcept {
  if (blob.is_null()) return {.bits = kNullMark, .size = 1};
  return {.data = blob.data, .size = blob.size, .most_bytes = most_bytes};
}

// Returns the payload's length. If the strings don't all fit, the longest are cut to one length.
std::size_t put_loose_fields(std::span<std::byte, kMaxPayloadBytes> payload,
                             std::span<const LooseField> fields) noexcept;

}  // namespace tare::compact
