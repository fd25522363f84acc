// Writes one CTF stream. Each block of output is a packet, and every field is byte-aligned.
#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "reports/traces/decode/ctf_metadata.h"
#include "reports/traces/decode/writers.h"
#include "runtime/base/errors.h"
#include "tracers/compact/fields.h"
#include "tracers/compact/reader/message.h"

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

// A CTF string is UTF-8 that ends at its first NUL, so a NUL or a bad byte is written as \xNN.
void append_ctf_text(std::string& out, std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = text[0] == '\0' ? 0 : compact::utf8_bytes(text);
    out += text.substr(0, length);
    if (length == 0) compact::append_escaped(out, text.substr(0, 1));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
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
      append_low_bytes(out, value.bytes.size(), 1);
      out += value.bytes;
      return;
    case Type::kChar:
      append_ctf_text(out, std::string(1, static_cast<char>(value.bits)));
      break;
    default:
      // A null string, and a client with no name, read as they do in text.
      value.bytes.empty() ? compact::append_value(out, field, value)
                          : append_ctf_text(out, value.bytes);
      if (value.cut) out += compact::kCutSuffix;
  }
  out += '\0';
}

void write_ctf_stream(const Events& events, Output& output) {
  std::string& out = output.buffer();
  PacketHeader head;
  const auto end_packet = [&] {
    head.content_bits = head.packet_bits = 8 * out.size();
    std::memcpy(out.data(), &head, sizeof head);
    output.flush();
  };
  events.for_each([&](const compact::Record& record) {
    // Readers refuse a whole trace for one time that goes back or overflows, as a damaged one may.
    constexpr std::uint64_t kLatest = std::numeric_limits<std::int64_t>::max() - 1;
    head.end_ns = std::clamp(record.utc_ns, std::uint64_t{head.end_ns}, kLatest);
    if (out.empty()) {
      out.resize(sizeof head);
      head.begin_ns = head.end_ns;
    }
    append_low_bytes(out, record.source->index, 2);
    append_low_bytes(out, head.end_ns, 8);
    append_low_bytes(out, record.context == compact::Context::kCpu, 1);
    append_low_bytes(out, record.context_id, 4);
    const compact::Field* field = record.source->fields.data();
    for (const compact::Value& value : record.values) append_ctf_value(out, *field++, value);
    if (out.size() >= Output::kBlockBytes) end_packet();
  });
  if (!out.empty()) end_packet();
}

}  // namespace

void write_ctf(const Events& events, const std::string& folder) {
  if (!is_empty_folder(folder)) {
    throw UsageError(folder + ": is not empty, and CTF readers take every file in it for a stream",
                     "give --out a new or empty folder");
  }
  Output stream(folder, "events");
  Output metadata(folder, "metadata");
  write_ctf_stream(events, stream);
  metadata.buffer() = ctf_metadata(events.reader());
  metadata.flush();
  stream.finish();
  metadata.finish();  // Only now is the folder a trace.
}

}  // namespace tare::decode
