// Appends each event straight to the output, because a Json value would allocate for every field.
#include <fmt/core.h>

#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/json_text.h"
#include "reports/traces/decode/times.h"
#include "reports/traces/decode/writers.h"
#include "tracers/compact/reader/message.h"

namespace tare::decode {
namespace {

using compact::Type;

class JsonEvents {
 public:
  explicit JsonEvents(const compact::Reader& reader) {
    for (const compact::Source& source : reader.sources()) {
      SourceText& source_text = sources_.emplace_back();
      source_text.members =
          fmt::format(R"(,"file":{},"line":{},"name":{},"message":)", json_string(source.file),
                      source.line, source.name.empty() ? "null" : json_string(source.name));
      for (const std::string& name : field_names(source))
        source_text.keys.push_back(json_string(name));
    }
  }

  void append(std::string& out, const compact::Record& record) {
    const SourceText& source_text = sources_[record.source->index];
    out += R"({"time":")";
    out += utc_(record.utc_ns);
    out += R"(","utc_ns":)";
    append_decimal(out, record.utc_ns);
    out += record.context == compact::Context::kTask ? R"(,"task":)" : R"(,"cpu":)";
    append_decimal(out, record.context_id);
    if (!record.client_name.empty()) {
      out += R"(,"client":)";
      append_json_string(out, record.client_name);
    }
    out += source_text.members;
    message_.clear();
    compact::append_message(message_, record);
    append_json_string(out, message_);
    append_fields(out, record, source_text.keys);
    out += '}';
  }

 private:
  // The JSON that all of a source's events share, escaped once.
  struct SourceText {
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

  std::vector<SourceText> sources_;
  UtcFormatter utc_;
  std::string message_;
};

std::string totals_json(const compact::Totals& totals, std::uint64_t written_events) {
  const std::uint64_t since_ns = totals.complete_since_utc_ns;
  return fmt::format(
      R"("totals":{{"readable_events":{},"aged_out_events":{},"lost_events":{},)"
      R"("written_events":{},"complete_since":{},"intact_pages":{},"damaged_pages":{}}},)"
      R"("damage":{})",
      totals.readable_events, totals.aged_out_events, totals.lost_events, written_events,
      since_ns == 0 ? "null" : json_string(UtcFormatter()(since_ns)), totals.intact_pages,
      totals.damaged_pages, json_strings(totals.damage));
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
