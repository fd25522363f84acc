#include "reports/traces/decode/ctf_metadata.h"

#include <fmt/core.h>

#include <array>

#include "reports/traces/decode/field_text.h"
#include "tracers/compact/fields.h"

namespace tare::decode {
namespace {

constexpr std::string_view kCtfPreamble = R"(/* CTF 1.8 */

typealias integer { size = 8; align = 8; signed = false; } := u8;
typealias integer { size = 16; align = 8; signed = false; } := u16;
typealias integer { size = 32; align = 8; signed = false; } := u32;
typealias integer { size = 64; align = 8; signed = false; } := u64;

trace {
  major = 1;
  minor = 8;
  byte_order = le;
  packet.header := struct { u32 magic; };
};

clock {
  name = utc;
  freq = 1000000000;
  offset = 0;
  absolute = true;
};

typealias integer { size = 64; align = 8; signed = false; map = clock.utc.value; } := utc_ns;

stream {
  packet.context := struct {
    utc_ns timestamp_begin;
    utc_ns timestamp_end;
    u32 content_size;
    u32 packet_size;
  };
  event.header := struct { u32 id; utc_ns timestamp; };
  event.context := struct { )";

// LTTng's numbers for the levels, which readers know.
constexpr std::array<int, compact::kLevelNames.size()> kCtfLevels{14, 13, 6, 4, 3, 2};

std::string ctf_literal(std::string_view text) {
  std::string out = "\"";
  for (const char letter : escaped(text)) {
    if (letter == '"' || letter == '\\') out += '\\';
    out += letter;
  }
  return out + '"';
}

std::string ctf_integer(int bits, bool is_signed, bool hex) {
  return fmt::format("integer {{ size = {}; align = 8; signed = {}; base = {}; }}", bits, is_signed,
                     hex ? 16 : 10);
}

std::string ctf_type(const compact::Field& field) {
  using compact::Type;
  if (compact::is_integer(field.type)) {
    return ctf_integer(8 * integer_bytes(field.type), is_signed_integer(field.type), false);
  }
  switch (field.type) {
    case Type::kF32:
      return "floating_point { exp_dig = 8; mant_dig = 24; align = 8; }";
    case Type::kF64:
      return "floating_point { exp_dig = 11; mant_dig = 53; align = 8; }";
    case Type::kBool:
      return R"(enum : u8 { "false", "true" })";
    case Type::kPointer:
      return ctf_integer(64, false, true);
    case Type::kBytes:
      return fmt::format("struct {{ u8 cut; u16 length; {} bytes[length]; }}",
                         ctf_integer(8, false, true));
    default:
      return "string";
  }
}

std::string ctf_event_class(const compact::Source& source, std::size_t id) {
  const std::string name = source.name.empty()
                               ? fmt::format("{}:{}: {}", source.file, source.line, source.format)
                               : source.name;
  std::string out = fmt::format("\nevent {{\n  name = {};\n  id = {};\n", ctf_literal(name), id);
  if (source.level != compact::Level::kNone) {
    out += fmt::format("  loglevel = {};\n", kCtfLevels[static_cast<std::size_t>(source.level)]);
  }
  out += "  fields := struct {\n";
  const std::vector<std::string> names = field_names(source);
  for (std::size_t at = 0; at < names.size(); ++at) {
    // Readers drop the underscore, which keeps a name from being taken for a keyword.
    out += fmt::format("    {} _{};\n", ctf_type(source.fields[at]), names[at]);
  }
  return out + "  };\n};\n";
}

}  // namespace

std::string ctf_metadata(const Events& events) {
  std::string out(kCtfPreamble);
  if (events.is_merged()) out += "string module; u32 pid; ";
  out += "enum : u8 { task, cpu } context; u32 context_id; };\n};\n";
  out += "\nenv {\n  tracer_name = \"tare\";\n";
  if (const compact::TraceInfo& info = events.reader(0).info(); !events.is_merged()) {
    out += fmt::format("  module = {};\n  pid = {};\n", ctf_literal(info.module), info.pid);
  }
  out += "};\n";
  std::size_t id = 0;
  for (const Trace& trace : events.traces()) {
    for (const compact::Source& source : trace.reader.sources())
      out += ctf_event_class(source, id++);
  }
  return out;
}

}  // namespace tare::decode
