// Writes an event with the records that have to go before it, for the slow paths.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "tracers/compact/encoding.h"

namespace tare::compact {

// A context record, two time records, and an event's header and padding, at their longest.
inline constexpr std::size_t kMostOverheadBytes = 80;

constexpr std::uint64_t context_word(Context context, std::uint32_t id) {
  return std::uint64_t{static_cast<std::uint8_t>(context)} << 32 | id;
}

// Lays records one after another. With a null start it only measures them.
template <Layout kLayout>
class RecordSeries {
 public:
  explicit RecordSeries(std::byte* start) : start_(start) {}
  std::size_t size() const { return size_; }

  void add_context(std::uint64_t context) {
    const auto id = static_cast<std::uint32_t>(context);
    if (context == context_word(Context::kCpu, id)) {
      add(kCpu, id, {});
    } else if (id < kGeometry.value_limit()) {
      add(kTask, id, {});
    } else {
      add(kWideTask, 0, std::as_bytes(std::span(&id, 1)));
    }
  }

  // Adding `offset` to either time gives stored ticks: see LaneTime.
  [[gnu::always_inline]] void add_event(std::uint32_t code, std::span<const std::byte> payload,
                                        std::uint64_t last_ticks, std::uint64_t ticks,
                                        std::uint64_t offset) {
    std::uint64_t delta = ticks - last_ticks;
    if (delta >> kGeometry.skip_bits >= kGeometry.value_limit()) {
      const std::uint64_t stored = ticks + offset;
      add(kSetTime, 0, std::as_bytes(std::span(&stored, 1)));
      delta = 0;
    } else if (delta >= kGeometry.value_limit()) {
      add(kSkipTime, delta >> kGeometry.skip_bits, {});
      delta %= 1U << kGeometry.skip_bits;
    }
    if (delta == kGeometry.batch_value()) add(kAddTime, std::exchange(delta, 0), {});
    if (code < kGeometry.code_limit()) return add(code, delta, payload);
    add(kWideSource, delta, std::as_bytes(std::span(&code, 1)).first(2));
    add_bytes(payload);
  }

 private:
  static constexpr Geometry kGeometry = geometry_of(kLayout);

  [[gnu::always_inline]] void add(std::uint32_t code, std::uint64_t value,
                                  std::span<const std::byte> payload) {
    if (start_ != nullptr) put_header<kLayout>(start_ + size_, code, value, payload.size());
    size_ += kGeometry.header_bytes;
    add_bytes(payload);
  }

  [[gnu::always_inline]] void add_bytes(std::span<const std::byte> bytes) {
    if (start_ != nullptr && bytes.size() > kShortStringBytes) {
      copy_long(start_ + size_, bytes);
    } else if (start_ != nullptr) {
      copy_short(start_ + size_, bytes.data(), bytes.size());
    }
    size_ = round_up(size_ + bytes.size(), kGeometry.alignment);
  }

  // Out of line, or the compiler may use a string instruction, which is slower than the library.
  [[gnu::noinline]] static void copy_long(std::byte* to, std::span<const std::byte> bytes) {
    std::memcpy(to, bytes.data(), bytes.size());
  }

  std::byte* start_;
  std::size_t size_ = 0;
};

}  // namespace tare::compact
