#include "reports/traces/decode/ctf_metadata.h"

#include <fmt/core.h>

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
  event.header := struct { u16 id; utc_ns timestamp; };
  event.context := struct { enum : u8 { task, cpu } context; u32 context_id; };
};
)";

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
    return ctf_integer(8 * integer_bytes(field.type), field.type >= Type::kI8, field.hex);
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
      return fmt::format("struct {{ u8 cut; u8 length; {} bytes[length]; }}",
                         ctf_integer(8, false, true));
    default:
      return "string";
  }
}

std::string ctf_event_class(const compact::Source& source) {
  const std::string name = source.name.empty()
                               ? fmt::format("{}:{}: {}", source.file, source.line, source.format)
                               : source.name;
  std::string out = fmt::format("\nevent {{\n  name = {};\n  id = {};\n  fields := struct {{\n",
                                ctf_literal(name), source.index);
  const std::vector<std::string> names = field_names(source);
  for (std::size_t at = 0; at < names.size(); ++at) {
    // Readers drop the underscore, which keeps a name from being taken for a keyword.
    out += fmt::format("    {} _{};\n", ctf_type(source.fields[at]), names[at]);
  }
  return out + "  };\n};\n";
}

}  // namespace

std::string ctf_metadata(const compact::Reader& reader) {
  std::string out(kCtfPreamble);
  out += fmt::format("\nenv {{\n  tracer_name = \"tare\";\n  module = {};\n  pid = {};\n}};\n",
                     ctf_literal(reader.info().module), reader.info().pid);
  for (const compact::Source& source : reader.sources()) out += ctf_event_class(source);
  return out;
}

}  // namespace tare::decode
