#include "tracers/support/record_sorter.h"

#include <algorithm>
#include <tuple>

#include "tracers/support/byte_reader.h"
#include "tracers/support/cut.h"

namespace tare {
namespace {

void append_widened(std::string& bytes, auto number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void append_widened(std::string& bytes, std::string_view text) {
  append_widened(bytes, std::uint64_t{text.size()});
  bytes += text;
}

FieldValue take_widened(FieldType type, ByteReader& bytes) {
  if (type <= FieldType::kU64) return bytes.take<std::uint64_t>();
  if (type <= FieldType::kI64) return bytes.take<std::int64_t>();
  if (type <= FieldType::kF64) return bytes.take<double>();
  return bytes.take_bytes(bytes.take<std::uint64_t>());
}

// Shortens each string of kLongestPeerString bytes by one, and returns whether there were any.
bool shorten_cut_strings(std::span<FieldValue> fields) {
  bool any = false;
  for (FieldValue& field : fields) {
    auto* text = std::get_if<std::string_view>(&field);
    if (text == nullptr || text->size() != kLongestPeerString) continue;
    text->remove_suffix(1);
    any = true;
  }
  return any;
}

}  // namespace

void RecordSorter::add(const TraceRecord& record, std::uint64_t rank) {
  entries_.push_back(
      {record.utc_ns, rank, fields_.size(), record.context_id, record.event->id, record.context});
  for (const FieldValue& field : record.fields) {
    std::visit([this](auto value) { append_widened(fields_, value); }, field);
  }
  if (record.fields.empty()) fields_ += '\0';  // So that fields_at gives the order of adding.
}

void RecordSorter::visit_oldest_first(TraceVisitor visit) {
  std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
    return std::tie(a.utc_ns, a.rank, a.fields_at) < std::tie(b.utc_ns, b.rank, b.fields_at);
  });
  std::vector<FieldValue> fields;
  for (const Entry& entry : entries_) {
    const EventInfo* event = events::kCatalogue[entry.event];
    ByteReader bytes(std::string_view(fields_).substr(entry.fields_at));
    fields.clear();
    for (const FieldInfo& field : event->fields) fields.push_back(take_widened(field.type, bytes));
    const bool cut = strings_ == Strings::kCut && shorten_cut_strings(fields);
    visit({event, fields, entry.utc_ns, entry.context, entry.context_id, cut});
  }
}

}  // namespace tare
