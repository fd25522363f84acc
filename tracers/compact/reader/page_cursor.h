#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "tracers/compact/encoding.h"
#include "tracers/compact/reader/schema.h"

namespace tare::compact {

// Steps through the events of one page. It trusts nothing in the page, and never reads outside it.
class PageCursor {
 public:
  PageCursor() = default;
  // A cursor that is at this event, which is its last.
  explicit PageCursor(const RawEvent& event) : event_(event) {}
  // No event is given a time before `least_ticks`.
  PageCursor(const Page& page, const Schema& schema, std::uint64_t least_ticks = 0)
      : schema_(&schema),
        at_(page.body.data()),
        end_(page.at(std::clamp(bytes_of(page.commit), sizeof(PageHeader), kPageBytes))),
        ticks_(page.base_ticks),
        event_{.ticks = least_ticks, .context_id = page.context_id, .context = page.context} {}

  const RawEvent& event() const noexcept { return event_; }
  // After next() has returned false, tells the end of the page (true) from a damaged record.
  bool at_end() const noexcept { return at_ == end_; }

  bool next() noexcept {
    if (at_ == end_) return false;
    if (schema_->layout() == Layout::kPacked) return step<Layout::kPacked>();
    return schema_->layout() == Layout::kTlv ? step<Layout::kTlv>() : step<Layout::kCalls>();
  }

 private:
  template <Layout kLayout>
  [[gnu::always_inline]] bool step() noexcept {
    constexpr Geometry kGeometry = geometry_of(kLayout);
    while (static_cast<std::size_t>(end_ - at_) >= kGeometry.header_bytes) {
      const auto first = get<std::uint32_t>(at_);
      const bool packed = kLayout != Layout::kTlv;
      std::uint32_t code = packed ? first % kGeometry.code_limit() : get<std::uint16_t>(at_ + 4);
      const std::uint64_t value = packed ? first >> kGeometry.code_bits : first;
      std::span body(at_ + kGeometry.header_bytes, end_);
      const bool is_event = code >= kFirstSource || code == kWideSource;
      if (code == kWideSource) {
        if (body.size() < 2) return false;
        code = get<std::uint16_t>(body.data());
        body = body.subspan(2);
      }
      const std::size_t size =
          is_event ? schema_->payload_bytes(code, body) : apply_control(code, value, body);
      if (size == Schema::kInvalid) return false;
      const std::size_t length = round_up(body.data() + size - at_, kGeometry.alignment);
      if (length > static_cast<std::size_t>(end_ - at_)) return false;
      at_ += length;
      if (!is_event) continue;
      event_.shares_time = value == kGeometry.batch_value() && schema_->version() >= 3;
      if (!event_.shares_time) ticks_ += value;
      event_.ticks = std::max(event_.ticks, ticks_);
      event_.payload = body.data();
      event_.payload_bytes = size;
      event_.code = code;
      return true;
    }
    return false;
  }

  // Returns the length of the record's payload.
  std::size_t apply_control(std::uint32_t code, std::uint64_t value,
                            std::span<const std::byte> body) noexcept {
    if (code == kSkipTime || code == kAddTime) {
      ticks_ += code == kAddTime ? value : value << geometry_of(schema_->layout()).skip_bits;
      return 0;
    }
    if (code == kSetTime && body.size() >= 8) {
      ticks_ = get<std::uint64_t>(body.data());
      return 8;
    }
    if (code == kTask || code == kCpu || (code == kWideTask && body.size() >= 4)) {
      event_.context = code == kCpu ? Context::kCpu : Context::kTask;
      event_.context_id = code == kWideTask ? get<std::uint32_t>(body.data()) : value;
      return code == kWideTask ? 4 : 0;
    }
    return Schema::kInvalid;
  }

  const Schema* schema_ = nullptr;
  const std::byte* at_ = nullptr;
  const std::byte* end_ = nullptr;
  std::uint64_t ticks_ = 0;
  RawEvent event_;
};

}  // namespace tare::compact
