// Steps over the records of a page that this process has written, and so can trust.
#pragma once

#include <cstdint>
#include <span>

#include "tracers/compact/format.h"
#include "tracers/compact/payload_shape.h"

namespace tare::compact {

// The length of what follows a record's header, in a layout with no padding. `rest` starts there,
// and `shapes` is indexed by a source's code.
[[gnu::always_inline]] inline std::size_t record_body_bytes(std::uint32_t code,
                                                            std::span<const std::byte> rest,
                                                            const PayloadShape* shapes) noexcept {
  if (code >= kFirstSource) [[likely]]
    return shapes[code % kReturnCode].measure(rest);
  if (code == kWideSource)
    return 2 + shapes[get<std::uint16_t>(rest.data())].measure(rest.subspan(2));
  return code == kSetTime ? 8 : code == kWideTask ? 4 : 0;
}

struct LastRecord {
  std::span<const std::byte> bytes;
  std::uint64_t elapsed_ticks = 0;  // What it adds to the time.
};

// It is always an event.
inline LastRecord last_record(const Page& page, Layout layout,
                              const PayloadShape* shapes) noexcept {
  const Geometry geometry = geometry_of(layout);
  const std::byte* const end = page.at(bytes_of(page.commit));
  LastRecord last;
  for (const std::byte* at = page.body.data(); at < end; at += last.bytes.size()) {
    const auto first = get<std::uint32_t>(at);
    const bool is_tlv = layout == Layout::kTlv;
    const std::size_t size = is_tlv ? get<std::uint16_t>(at + 6)
                                    : record_body_bytes(first % geometry.code_limit(),
                                                        {at + geometry.header_bytes, end}, shapes);
    // A program that overwrites the tracer's memory must not make this run off the page.
    if (size > static_cast<std::size_t>(end - at) - geometry.header_bytes) break;
    const std::uint64_t value = is_tlv ? first : first >> geometry.code_bits;
    last = {{at, round_up(geometry.header_bytes + size, geometry.alignment)},
            value == geometry.batch_value() ? 0 : value};
  }
  return last;
}

}  // namespace tare::compact
