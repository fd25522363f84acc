// A trace's dictionary, parsed: what is needed to step over events and to decode them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tracers/compact/payload_shape.h"
#include "tracers/compact/reader/trace_model.h"

namespace tare::compact {

// An event as it is stored, with the time and context that earlier records have set.
struct RawEvent {
  std::uint64_t ticks = 0;
  const std::byte* payload = nullptr;
  std::uint32_t context_id = 0;
  std::uint32_t code = 0;
  std::uint16_t payload_bytes = 0;
  Context context = Context::kTask;
  bool pinned = false;
  bool shares_time = false;
};

class Schema {
 public:
  static constexpr std::size_t kInvalid = kNoPayload;

  explicit Schema(Layout layout, std::uint32_t version = kFormatVersion)
      : layout_(layout), version_(version) {}

  // Adds the entries that it doesn't have yet. False if it had to skip damaged ones.
  bool add_entries(std::span<const std::byte> dictionary);

  // Gives a source that has no fields another message and place. `message` is plain text.
  void rename(std::uint32_t index, std::string_view message, std::string file, std::uint32_t line);

  Layout layout() const noexcept { return layout_; }
  std::uint32_t version() const noexcept { return version_; }
  std::span<const Source> sources() const noexcept { return sources_; }
  std::span<const std::string> clients() const noexcept { return clients_; }

  // The length of the payload that `bytes` starts with; kInvalid if the code is unknown or the
  // payload is longer than `bytes`.
  std::size_t payload_bytes(std::uint32_t code, std::span<const std::byte> bytes) const noexcept {
    if (code >= coded_.size() || coded_[code].source == kNoSource) return kInvalid;
    return coded_[code].shape.measure(bytes);
  }

  // Fills in all of `record` but its time. payload_bytes() must have accepted the payload.
  void decode(const RawEvent& event, std::span<Value, kMaxFields> values, Record& record) const;

 private:
  static constexpr std::uint32_t kNoSource = ~std::uint32_t{0};

  struct Coded {
    PayloadShape shape;
    std::uint32_t source = kNoSource;
  };

  bool add_entry(std::uint16_t id, std::span<const std::byte> body);
  void add_source(std::uint32_t code, Source source, const PayloadShape& shape);
  // Reads the string or span that `bytes` starts with, and returns its stored size.
  std::size_t read_blob(std::span<const std::byte> bytes, Value& value) const noexcept;

  Layout layout_;
  std::uint32_t version_;
  std::vector<Coded> coded_;  // By code.
  std::vector<Source> sources_;
  std::vector<std::string> clients_{1};
};

}  // namespace tare::compact
