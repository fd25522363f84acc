// Written by hand because it streams: a library would hold the whole document, and lose NaNs.
#include <fmt/core.h>

#include <cmath>

#include "reports/decode/times.h"
#include "reports/decode/words.h"
#include "reports/decode/writers.h"
#include "tracers/compact/fields.h"
#include "tracers/compact/reader/message.h"

namespace tare::decode {
namespace {

using compact::Type;

// Writes U+FFFD for each byte that isn't UTF-8, and returns whether there were none.
bool append_json_string(std::string& out, std::string_view text) {
  bool exact = true;
  out += '"';
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::size_t length = lead < 0x80 ? 1 : compact::utf8_bytes(text);
    const bool c1_control = lead == 0xc2 && length == 2 && (text[1] & 0x20) == 0;
    if (length == 0) {
      out += "\\ufffd";
      exact = false;
    } else if (lead < ' ' || lead == 0x7f || c1_control) {
      out += "\\u00";
      append_hex(out, text.substr(length - 1, 1));
    } else if (length > 1) {
      out += text.substr(0, length);
    } else {
      if (lead == '"' || lead == '\\') out += '\\';
      out += text[0];
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  out += '"';
  return exact;
}

std::string json_string(std::string_view text) {
  std::string out;
  append_json_string(out, text);
  return out;
}

// Returns false if what it wrote is not the value's exact bytes.
bool append_json_value(std::string& out, Type type, const compact::Value& value) {
  const auto letter = static_cast<char>(value.bits);
  const bool is_float = type == Type::kF32 || type == Type::kF64;
  if (value.null) {
    out += "null";
  } else if (type == Type::kChar) {
    return append_json_string(out, {&letter, 1});
  } else if (type == Type::kString || (type == Type::kClient && !value.bytes.empty())) {
    return append_json_string(out, value.bytes);
  } else if (is_float && std::isnan(value.as_double())) {
    out += R"("NaN")";
  } else if (is_float && std::isinf(value.as_double())) {
    out += value.as_double() > 0 ? R"("Infinity")" : R"("-Infinity")";
  } else if (is_float) {
    const std::size_t start = out.size();
    compact::append_value(out, {.type = type}, value);
    if (out.find_first_of(".e", start) == std::string::npos) out += ".0";
  } else if (compact::is_integer(type) || type == Type::kBool) {
    compact::append_value(out, {.type = type}, value);
  } else {
    out += '"';
    compact::append_value(out, {.type = type}, {.bits = value.bits, .bytes = value.bytes});
    out += '"';
  }
  return true;
}

class JsonEvents {
 public:
  explicit JsonEvents(const compact::Reader& reader) : clients_(reader.clients()) {
    for (const compact::Source& source : reader.sources()) {
      Fixed& fixed = sources_.emplace_back();
      fixed.members =
          fmt::format(R"(,"file":{},"line":{},"name":{},"message":)", json_string(source.file),
                      source.line, source.name.empty() ? "null" : json_string(source.name));
      for (const std::string& name : field_names(source)) fixed.keys.push_back(json_string(name));
    }
  }

  void append(std::string& out, const compact::Record& record) {
    const Fixed& fixed = sources_[record.source->index];
    out += R"({"time":")";
    out += utc_(record.utc_ns);
    out += R"(","utc_ns":)";
    append_decimal(out, record.utc_ns);
    out += record.context == compact::Context::kTask ? R"(,"task":)" : R"(,"cpu":)";
    append_decimal(out, record.context_id);
    if (record.client < clients_.size() && !clients_[record.client].empty()) {
      out += R"(,"client":)";
      append_json_string(out, clients_[record.client]);
    }
    out += fixed.members;
    message_.clear();
    compact::append_message(message_, record);
    append_json_string(out, message_);
    append_fields(out, record, fixed.keys);
    out += '}';
  }

 private:
  struct Fixed {
    std::string members;
    std::vector<std::string> keys;
  };

  static void append_fields(std::string& out, const compact::Record& record,
                            const std::vector<std::string>& keys) {
    std::string cut;
    std::string raw;
    out += R"(,"fields":{)";
    for (std::size_t at = 0; at < keys.size(); ++at) {
      const compact::Value& value = record.values[at];
      const Type type = record.source->fields[at].type;
      if (at > 0) out += ',';
      out += keys[at];
      out += ':';
      if (!append_json_value(out, type, value)) {
        const auto letter = static_cast<char>(value.bits);
        raw += fmt::format(R"({}{}:")", raw.empty() ? "" : ",", keys[at]);
        append_hex(raw, type == Type::kChar ? std::string_view(&letter, 1) : value.bytes);
        raw += '"';
      }
      if (value.cut) cut += fmt::format("{}{}", cut.empty() ? "" : ",", keys[at]);
    }
    out += '}';
    if (!cut.empty()) out += fmt::format(R"(,"cut":[{}])", cut);
    if (!raw.empty()) out += fmt::format(R"(,"raw":{{{}}})", raw);
  }

  std::span<const std::string> clients_;
  std::vector<Fixed> sources_;
  UtcFormatter utc_;
  std::string message_;
};

std::string totals_json(const compact::Totals& totals, std::uint64_t written_events) {
  std::string damage;
  for (const std::string& sentence : totals.damage) {
    if (!damage.empty()) damage += ',';
    append_json_string(damage, sentence);
  }
  const std::uint64_t since_ns = totals.complete_since_utc_ns;
  return fmt::format(
      R"("totals":{{"readable_events":{},"aged_out_events":{},"lost_events":{},)"
      R"("written_events":{},"complete_since":{},"intact_pages":{},"damaged_pages":{}}},)"
      R"("damage":[{}])",
      totals.readable_events, totals.aged_out_events, totals.lost_events, written_events,
      since_ns == 0 ? "null" : json_string(UtcFormatter()(since_ns)), totals.intact_pages,
      totals.damaged_pages, damage);
}

}  // namespace

void write_json_lines(const Events& events, Output& output) {
  JsonEvents json(events.reader());
  events.for_each([&](const compact::Record& record) {
    json.append(output.buffer(), record);
    output.buffer() += '\n';
    output.flush_if_full();
  });
}

void write_json_document(const Events& events, const std::optional<std::string>& written,
                         Output& output) {
  const compact::TraceInfo& info = events.reader().info();
  std::string& out = output.buffer();
  out += fmt::format(R"({{"format":"tare-decode","version":1,"module":{},"pid":{},"origin":"{}",)"
                     R"("frozen":{},"resolution_ns":{},)",
                     json_string(info.module), info.pid, name_of(info.origin), info.frozen,
                     info.resolution_ns);
  if (written) {
    out += fmt::format(R"("out":{},)", json_string(*written));
  } else {
    JsonEvents json(events.reader());
    out += R"("events":[)";
    const char* separator = "\n";
    events.for_each([&](const compact::Record& record) {
      out += separator;
      separator = ",\n";
      json.append(out, record);
      output.flush_if_full();
    });
    out += "\n],";
  }
  out += totals_json(events.reader().totals(), events.visited()) + "}\n";
}

}  // namespace tare::decode
