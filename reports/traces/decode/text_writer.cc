#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/times.h"
#include "reports/traces/decode/writers.h"
#include "tracers/compact/reader/message.h"

namespace tare::decode {
namespace {

// The fixed text of a trace's lines, which is escaped only once.
struct LineText {
  std::string of_task, of_cpu;
  // By source. If it has no fields, the start is its whole message.
  std::vector<std::string> places, message_starts;
};

LineText line_text_of(const compact::Reader& reader, bool is_merged) {
  const std::string label = is_merged ? ' ' + label_of(reader.info()) : "";
  LineText text{label + " task ", label + " cpu ", {}, {}};
  for (const compact::Source& source : reader.sources()) {
    text.places.push_back(' ' + place_of(source));
    std::string& message = text.message_starts.emplace_back(": ");
    if (source.fields.empty()) compact::append_message(message, {.source = &source});
  }
  return text;
}

void append_pin(std::string& out, const compact::ThreadInfo* holder) {
  out += " [pinned";
  if (holder != nullptr && !holder->name.empty()) {
    compact::append_escaped(out.append(" by "), holder->name);
  }
  out += ']';
}

}  // namespace

std::vector<std::string> write_text(const Events& events, Output& output) {
  std::vector<LineText> texts;
  for (const Trace& trace : events.traces()) {
    texts.push_back(line_text_of(trace.reader, events.is_merged()));
  }
  UtcFormatter utc;
  std::string& out = output.buffer();
  events.for_each([&](const Event& event) {
    const compact::Record& record = event.record;
    const LineText& text = texts[event.trace];
    out += utc(record.utc_ns);
    out += record.context == compact::Context::kTask ? text.of_task : text.of_cpu;
    append_decimal(out, record.context_id);
    out += text.places[record.source->index];
    if (event.pinned) append_pin(out, events.threads(event.trace).holder_of(record.context_id));
    out += text.message_starts[record.source->index];
    if (!record.values.empty()) compact::append_message(out, record);
    out += '\n';
    output.flush_if_full();
  });
  return {};
}

}  // namespace tare::decode
