// Makes a full page's records smaller, and restores them. Each page stands alone. It serves the
// layouts whose records have 4-byte headers.
//
// Most events repeat an earlier one of their page in all but its time. So a record becomes
//
//   │ slot │ value │                                       if the slot holds one like it, or else
//   │ 0 │ code │ payload's length │ changes │ value │      and the record goes into its slot.
//
// The slot, from 1 to 255, is a hash of the code and the payload. A payload of up to 8 bytes is
// usually counters and IDs, which repeat less often than their steps do. So such a payload is first
// replaced by its difference from the last such payload, as one number.
//
// The changes are the payload, xor that of the last record whose code is the same modulo 64, if
// that many bytes lie between there and this record. Each 8 bytes of them are written as a mask of
// the bytes that are not 0, and then those bytes.
//
// The value of a kTask record is replaced by its zigzag difference from the last one's. Numbers
// below 224 take a byte. The first bytes 224 to 253 are the high part of a number below 7,680, 254
// comes before 3 bytes, and 255 is Geometry::batch_value().
#pragma once

#include <cstdint>
#include <span>

#include "tracers/compact/format.h"
#include "tracers/compact/payload_shape.h"

namespace tare::compact {

// A page is worth recoding only if it comes to no more than this.
inline constexpr std::size_t kMostRecodedBytes = kPageBytes * 7 / 8;

struct RecodedPage {
  RecodedHeader header;
  // With room for a record that is found to be too long only once it has been written.
  std::array<std::byte, kMostRecodedBytes + 64 - sizeof(RecodedHeader)> bytes;
};

// `shapes` is indexed by a source's code. False if the page is not worth recoding.
bool recode(const Page& page, Layout layout, const PayloadShape* shapes, RecodedPage& to) noexcept;

// `from` is a whole recoded page, and is not trusted. False if it is damaged.
bool restore(std::span<const std::byte> from, Layout layout, Page& page) noexcept;

}  // namespace tare::compact
