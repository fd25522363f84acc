#include "reports/traces/decode/field_text.h"
#include "reports/traces/decode/times.h"
#include "reports/traces/decode/writers.h"
#include "tracers/compact/reader/message.h"

namespace tare::decode {
namespace {

// The fixed text before each of a source's values, and after the last. It is escaped only once.
std::vector<std::string> literal_pieces(const compact::Source& source) {
  std::vector<std::string> pieces;
  pieces.reserve(source.fields.size() + 1);
  for (const compact::Field& field : source.fields) pieces.push_back(escaped(field.prefix));
  pieces.push_back(escaped(source.suffix) + '\n');
  std::string place = ' ' + escaped(source.file) + ':' + std::to_string(source.line);
  if (!source.name.empty()) place += ' ' + escaped(source.name);
  pieces[0] = place + ": " + pieces[0];
  return pieces;
}

}  // namespace

void write_text(const Events& events, Output& output) {
  std::vector<std::vector<std::string>> pieces;
  for (const compact::Source& source : events.reader().sources()) {
    pieces.push_back(literal_pieces(source));
  }
  UtcFormatter utc;
  std::string& out = output.buffer();
  events.for_each([&](const compact::Record& record) {
    out += utc(record.utc_ns);
    out += record.context == compact::Context::kTask ? std::string_view(" task ")
                                                     : std::string_view(" cpu ");
    append_decimal(out, record.context_id);
    const std::string* piece = pieces[record.source->index].data();
    const compact::Field* field = record.source->fields.data();
    for (const compact::Value& value : record.values) {
      out += *piece++;
      compact::append_value(out, *field++, value);
    }
    out += *piece;
    output.flush_if_full();
  });
}

}  // namespace tare::decode
