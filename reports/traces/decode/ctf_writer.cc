// Writes one CTF stream. Each block of output is a packet, and every field is byte-aligned.
#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "reports/traces/decode/ctf_metadata.h"
#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/writers.h"
#include "runtime/base/errors.h"
#include "tracers/compact/fields.h"

namespace tare::decode {
namespace {

static_assert(std::endian::native == std::endian::little);

struct [[gnu::packed]] PacketHeader {
  std::uint32_t magic = 0xc1fc1fc1;
  std::uint64_t begin_ns = 0;
  std::uint64_t end_ns = 0;
  std::uint32_t content_bits = 0;
  std::uint32_t packet_bits = 0;
};

void append_low_bytes(std::string& out, std::uint64_t bits, std::size_t bytes) {
  out.append(reinterpret_cast<const char*>(&bits), bytes);
}

void append_ctf_value(std::string& out, const compact::Field& field, const compact::Value& value) {
  using compact::Type;
  if (compact::is_integer(field.type)) {
    return append_low_bytes(out, value.bits, integer_bytes(field.type));
  }
  switch (field.type) {
    case Type::kF32:
      return append_low_bytes(
          out, std::bit_cast<std::uint32_t>(static_cast<float>(value.as_double())), 4);
    case Type::kF64:
    case Type::kPointer:
      return append_low_bytes(out, value.bits, 8);
    case Type::kBool:
      return append_low_bytes(out, value.bits != 0, 1);
    case Type::kBytes:
      append_low_bytes(out, value.cut, 1);
      append_low_bytes(out, value.bytes.size(), 2);
      out += value.bytes;
      return;
    default:
      append_utf8_value(out, field.type, value);
      out += '\0';
  }
}

void write_ctf_stream(const Events& events, Output& output) {
  std::string& out = output.buffer();
  PacketHeader head;
  const auto end_packet = [&] {
    head.content_bits = head.packet_bits = 8 * out.size();
    std::memcpy(out.data(), &head, sizeof head);
    output.flush();
  };
  std::vector<std::size_t> first_ids{0};  // By trace.
  for (const Trace& trace : events.traces()) {
    first_ids.push_back(first_ids.back() + trace.reader.sources().size());
  }
  events.for_each([&](const Event& event) {
    const compact::Record& record = event.record;
    // Readers refuse a whole trace for one time that goes back or overflows, as a damaged one may.
    constexpr std::uint64_t kLatest = std::numeric_limits<std::int64_t>::max() - 1;
    head.end_ns = std::clamp(record.utc_ns, std::uint64_t{head.end_ns}, kLatest);
    if (out.empty()) {
      out.resize(sizeof head);
      head.begin_ns = head.end_ns;
    }
    append_low_bytes(out, first_ids[event.trace] + record.source->index, 4);
    append_low_bytes(out, head.end_ns, 8);
    if (events.is_merged()) {
      const compact::TraceInfo& info = events.reader(event.trace).info();
      append_utf8(out, info.module);
      out += '\0';
      append_low_bytes(out, info.pid, 4);
    }
    append_low_bytes(out, record.context == compact::Context::kCpu, 1);
    append_low_bytes(out, record.context_id, 4);
    const compact::Field* field = record.source->fields.data();
    for (const compact::Value& value : record.values) append_ctf_value(out, *field++, value);
    if (out.size() >= Output::kBlockBytes) end_packet();
  });
  if (!out.empty()) end_packet();
}

}  // namespace

std::vector<std::string> write_ctf(const Events& events, const std::string& folder) {
  if (!is_empty_folder(folder)) {
    throw UsageError(folder + ": is not empty, and CTF readers take every file in it for a stream",
                     "give --out a new or empty folder");
  }
  Output stream(folder, "events");
  Output metadata(folder, "metadata");
  write_ctf_stream(events, stream);
  metadata.buffer() = ctf_metadata(events);
  metadata.flush();
  stream.finish();
  metadata.finish();  // Only now is the folder a trace.
  return {};
}

}  // namespace tare::decode
