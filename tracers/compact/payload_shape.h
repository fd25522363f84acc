// What it takes to step over a source's events.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "tracers/compact/format.h"

namespace tare::compact {

inline constexpr std::size_t kNoPayload = ~std::size_t{0};

// A stored string or byte span.
struct StoredBlob {
  std::size_t start = 0;  // Where its bytes are, from its first mark.
  std::size_t size = 0;
  bool cut = false;
  bool null = false;
};

// Reads the one that `bytes` starts with. Returns its whole stored size, which may be more than
// there is of `bytes`.
inline std::size_t read_stored_blob(std::span<const std::byte> bytes, std::uint32_t version,
                                    StoredBlob& blob) noexcept {
  if (bytes.empty()) return kNoPayload;
  const auto mark = get<std::uint8_t>(bytes.data());
  blob = {.start = 1,
          .size = mark == kNullMark ? 0 : std::min<std::size_t>(mark, kShortStringBytes),
          .cut = mark == kLongMark,
          .null = mark == kNullMark};
  if (mark == kLongMark && version >= 3) {
    if (bytes.size() < 3) return kNoPayload;
    const auto length = get<std::uint16_t>(&bytes[1]);
    blob = {.start = 3, .size = std::size_t{length} % kCutFlag, .cut = length >= kCutFlag};
  }
  return blob.start + blob.size;
}

// Zeroed memory is the shape of a source with no fields.
class PayloadShape {
 public:
  PayloadShape() = default;
  // There are at most kMaxFields types.
  PayloadShape(std::span<const Type> types, Layout layout, std::uint32_t version) noexcept
      : count_(types.size()), least_scalar_(geometry_of(layout).least_scalar), version_(version) {
    for (std::size_t at = 0; at < types.size(); ++at) {
      types_ |= static_cast<std::uint64_t>(types[at]) << 4 * at;
      fixed_bytes_ += stored_bytes(types[at]);
      varies_ = varies_ || is_blob(types[at]) || types[at] == Type::kClient;
    }
  }

  std::size_t stored_bytes(Type type) const noexcept {
    return is_blob(type) ? 1 : std::max<std::size_t>(bytes_of(type), least_scalar_);
  }

  bool varies() const noexcept { return varies_; }

  // The length of the payload that `bytes` starts with, or kNoPayload if it is longer than `bytes`.
  [[gnu::always_inline]] std::size_t measure(std::span<const std::byte> bytes) const noexcept {
    if (varies_) return walk(bytes);
    return fixed_bytes_ <= bytes.size() ? fixed_bytes_ : kNoPayload;
  }

 private:
  [[gnu::noinline]] std::size_t walk(std::span<const std::byte> bytes) const noexcept {
    std::span rest = bytes;
    std::size_t names = 0;  // Of unnumbered clients. They follow the fields.
    StoredBlob blob;
    for (std::size_t at = 0; at < count_ + names; ++at) {
      const Type type = at < count_ ? static_cast<Type>(types_ >> 4 * at & 15) : Type::kString;
      const std::size_t size =
          is_blob(type) ? read_stored_blob(rest, version_, blob) : stored_bytes(type);
      if (size > rest.size()) return kNoPayload;
      names += type == Type::kClient && get<std::uint16_t>(rest.data()) == kUnnumberedClient;
      rest = rest.subspan(size);
    }
    return bytes.size() - rest.size();
  }

  std::uint64_t types_ = 0;  // Four bits for each.
  std::uint16_t fixed_bytes_ = 0;
  std::uint8_t count_ = 0;
  std::uint8_t least_scalar_ = 0;
  std::uint8_t version_ = 0;
  bool varies_ = false;
};

}  // namespace tare::compact
