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

struct WalkedRecord {
  std::uint32_t code;
  std::uint64_t value;
  std::size_t body_bytes;
  std::size_t size;  // With its header and padding.
};

[[gnu::always_inline]] inline WalkedRecord first_record(std::span<const std::byte> records,
                                                        Layout layout,
                                                        const PayloadShape* shapes) noexcept {
  const Geometry geometry = geometry_of(layout);
  const auto first = get<std::uint32_t>(records.data());
  if (layout == Layout::kTlv) {
    const std::size_t body_bytes = get<std::uint16_t>(&records[6]);
    return {get<std::uint16_t>(&records[4]), first, body_bytes,
            round_up(geometry.header_bytes + body_bytes, geometry.alignment)};
  }
  const std::uint32_t code = first % geometry.code_limit();
  // Bounded, in case the program has overwritten the tracer's memory.
  const std::size_t body_bytes =
      std::min(record_body_bytes(code, records.subspan(geometry.header_bytes), shapes), kPageBytes);
  return {code, first >> geometry.code_bits, body_bytes, geometry.header_bytes + body_bytes};
}

struct LastRecord {
  std::span<const std::byte> bytes;
  std::uint64_t elapsed_ticks = 0;  // What it adds to the time.
};

// It is always an event.
inline LastRecord last_record(const Page& page, Layout layout,
                              const PayloadShape* shapes) noexcept {
  const Geometry geometry = geometry_of(layout);
  std::span rest(page.body.data(), page.at(bytes_of(page.commit)));
  LastRecord last;
  while (rest.size() >= geometry.header_bytes) {
    const WalkedRecord record = first_record(rest, layout, shapes);
    if (record.size > rest.size()) break;
    last = {rest.first(record.size), record.value == geometry.batch_value() ? 0 : record.value};
    rest = rest.subspan(record.size);
  }
  return last;
}

}  // namespace tare::compact
