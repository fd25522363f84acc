// Writes records. Everything but the values and the lengths of strings is settled at compile time.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "runtime/base/cpu.h"
#include "tracers/compact/fields.h"
#include "tracers/compact/format.h"
#include "tracers/compact/loose_fields.h"

namespace tare::compact {

// Copies with a few overlapping moves and no call, which would spill the caller's registers.
[[gnu::always_inline]] inline void copy_short(std::byte* to, const void* source,
                                              std::size_t size) noexcept {
  const auto* from = static_cast<const std::byte*>(source);
  // Stops GCC warning of reads past a short literal, in branches that are never taken.
  asm("" : "+r"(from));
  if (size >= 16) [[likely]] {
    std::memcpy(to, from, 16);
    if (size > 32) [[unlikely]] {
      for (std::size_t done = 16; done + 16 < size; done += 16)
        std::memcpy(to + done, from + done, 16);
    }
    std::memcpy(to + size - 16, from + size - 16, 16);
  } else if (size >= 8) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(to, from, 4);
    std::memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

[[gnu::always_inline]] inline void put_packed(std::byte* to, const Packed& packed) noexcept {
  const std::uint64_t* from = packed.words;
  for (const std::uint64_t* const end = from + packed.size / 8; from != end; ++from) {
    std::uint64_t word = *from;
    asm("" : "+r"(word));  // Keeps the loop from becoming a call of memcpy.
    to = put(to, word);
  }
  if (packed.size % 8 == 0) return;
  std::uint64_t last = *from;
  if ((packed.size & 4) != 0) {
    to = put<std::uint32_t>(to, last);
    last >>= 32;
  }
  if ((packed.size & 2) != 0) {
    to = put<std::uint16_t>(to, last);
    last >>= 16;
  }
  if ((packed.size & 1) != 0) put<std::uint8_t>(to, last);
}

template <Layout kLayout>
[[gnu::always_inline]] inline std::byte* put_header(std::byte* to, std::uint32_t code,
                                                    std::uint64_t value,
                                                    std::size_t payload_bytes) noexcept {
  if constexpr (kLayout != Layout::kTlv) {
    return put(to, static_cast<std::uint32_t>(value << geometry_of(kLayout).code_bits) + code);
  } else {
    to = put<std::uint64_t>(to, value | std::uint64_t{code} << 32 | payload_bytes << 48);
    return put<std::uint32_t>(to, 0);
  }
}

template <Layout kLayout, class... Fields>
class Encoding {
  static constexpr Geometry kGeometry = geometry_of(kLayout);

  template <class Field>
  static constexpr std::size_t fixed_bytes() {
    if constexpr (is_blob(Field::kType)) {
      return std::same_as<Field, Packed> ? 0 : 1;
    } else {
      return std::max(sizeof(Field), kGeometry.least_scalar);
    }
  }

  static constexpr std::size_t kFixedBytes = (fixed_bytes<Fields>() + ... + 0);
  static constexpr std::size_t kBlobs = (std::size_t{is_blob(Fields::kType)} + ... + 0);

 public:
  static constexpr bool kFixedSize = kBlobs == 0;
  static constexpr std::size_t kMostPayload = kFixedBytes + kBlobs * kShortStringBytes;
  static_assert(sizeof...(Fields) <= kMaxFields, "an event has at most 16 arguments and parts");
  static_assert(kMostPayload <= kMaxPayloadBytes, "an event has at most 15 strings and spans");

  // Room for the longest record.
  using Words = std::array<std::uint64_t, round_up(kGeometry.header_bytes + kMostPayload, 8) / 8>;

  // If so, only loosened() may be used.
  [[gnu::always_inline]] static bool has_long_string(const Fields&... fields) noexcept {
    return ((!std::same_as<Fields, Packed> && blob_bytes(fields) > kShortStringBytes) || ...);
  }

  template <class Field>
  static LooseField loosened(const Field& field) noexcept {
    if constexpr (std::same_as<Field, Packed>) {
      return {.data = field.words, .size = field.size};
    } else if constexpr (is_blob(Field::kType)) {
      return loose_blob(field);
    } else {
      return {.bits = field.bits, .size = fixed_bytes<Field>()};
    }
  }

  [[gnu::always_inline]] static std::size_t payload_bytes(const Fields&... fields) noexcept {
    return (kFixedBytes + ... + blob_bytes(fields));
  }

  [[gnu::always_inline]] static std::size_t record_bytes(const Fields&... fields) noexcept {
    return round_up(kGeometry.header_bytes + payload_bytes(fields...), kGeometry.alignment);
  }

  [[gnu::always_inline]] static void put_payload([[maybe_unused]] std::byte* to,
                                                 const Fields&... fields) noexcept {
    ((to = put_field(to, fields)), ...);
  }

  [[gnu::always_inline]] static void put_record(std::byte* to, std::uint32_t code,
                                                std::uint64_t delta,
                                                const Fields&... fields) noexcept {
    put_payload(put_header<kLayout>(to, code, delta, payload_bytes(fields...)), fields...);
  }

  // Adds a payload of a fixed size to zeroed words, from the byte at `offset`.
  template <std::size_t kWords>
  [[gnu::always_inline]] static void pack(std::array<std::uint64_t, kWords>& words,
                                          [[maybe_unused]] std::size_t offset,
                                          const Fields&... fields) noexcept {
    ((merge(words, offset, fields.bits), offset += sizeof fields), ...);
  }

  // Builds the record as whole words, ready to copy. The words are assembled in registers where
  // possible, because a load that spans several recent stores has to wait for them to reach the
  // cache.
  [[gnu::always_inline]] static void stage(Words& words, std::uint32_t code, std::uint64_t delta,
                                           const Fields&... fields) noexcept {
    if constexpr (kFixedSize && kLayout == Layout::kPacked) {
      words = {(delta << kGeometry.code_bits) + code};
      pack(words, kGeometry.header_bytes, fields...);
    } else {
      words[(record_bytes(fields...) - 1) / 8] = 0;  // No stale stack bytes in the padding.
      put_record(reinterpret_cast<std::byte*>(words.data()), code, delta, fields...);
    }
  }

 private:
  template <class Field>
  [[gnu::always_inline]] static std::size_t blob_bytes(const Field& field) noexcept {
    if constexpr (is_blob(Field::kType)) {
      return field.size;
    } else {
      return 0;
    }
  }

  template <class Field>
  [[gnu::always_inline]] static std::byte* put_field(std::byte* to, const Field& field) noexcept {
    if constexpr (std::same_as<Field, Packed>) {
      put_packed(to, field);
      return to + field.size;
    } else if constexpr (is_blob(Field::kType)) {
      to = put<std::uint8_t>(to, field.is_null() ? kNullMark : field.size);
      copy_short(to, field.data, field.size);
      return to + field.size;
    } else if constexpr (sizeof field < kGeometry.least_scalar) {
      return put<std::uint32_t>(to, field.bits);
    } else {
      return put(to, field.bits);
    }
  }

  template <class Bits>
  [[gnu::always_inline]] static void merge(auto& words, std::size_t offset, Bits bits) noexcept {
    const std::size_t shift = offset % 8 * 8;
    words[offset / 8] |= std::uint64_t{bits} << shift;
    if (offset % 8 + sizeof bits > 8) words[offset / 8 + 1] = std::uint64_t{bits} >> (64 - shift);
  }
};

// Copies 4 bytes or more with non-temporal stores. Other threads may not see them until
// finish_streaming().
[[gnu::always_inline]] inline void stream(std::byte* to, const void* source,
                                          std::size_t size) noexcept {
  const auto* from = static_cast<const std::byte*>(source);
#ifdef TARE_X86_64
  const auto move = [&]<class Word>(std::size_t offset, Word) {
    // A local, because Clang doesn't capture a variable that only an asm statement names.
    std::byte* const at = to + offset;
    const auto word = get<Word>(from + offset);
    asm volatile("movnti %1, (%0)" : : "r"(at), "r"(word) : "memory");
  };
  std::size_t done = 0;
#pragma GCC unroll 4
  for (; done + 8 <= size; done += 8) move(done, std::uint64_t{});
  if (size - done > 4) move(done, std::uint32_t{});
  if (size > done) move(size - 4, std::uint32_t{});
#else
  std::memcpy(to, from, size);
#endif
}

inline void finish_streaming() noexcept {
#ifdef TARE_X86_64
  asm volatile("sfence" ::: "memory");
#endif
}

}  // namespace tare::compact
