#include "tracers/compact/reader/schema.h"

#include <algorithm>
#include <array>

#include "tracers/compact/reader/body_cursor.h"
#include "tracers/compact/site.h"

namespace tare::compact {
namespace {

std::uint64_t scalar_bits(Type type, const std::byte* at) {
  switch (type) {
    case Type::kI8:
      return static_cast<std::int64_t>(get<std::int8_t>(at));
    case Type::kI16:
      return get<std::int16_t>(at);
    case Type::kI32:
      return get<std::int32_t>(at);
    case Type::kF32:
      return std::bit_cast<std::uint64_t>(double{get<float>(at)});
    case Type::kU8:
    case Type::kBool:
    case Type::kChar:
      return get<std::uint8_t>(at);
    case Type::kU16:
    case Type::kClient:
      return get<std::uint16_t>(at);
    case Type::kU32:
      return get<std::uint32_t>(at);
    default:
      return get<std::uint64_t>(at);
  }
}

}  // namespace

bool Schema::add_entries(std::span<const std::byte> dictionary) {
  bool intact = true;
  // Bounds the checksums of what only looks like an entry.
  std::size_t bytes_to_waste = 4 * dictionary.size();
  while (!dictionary.empty()) {
    if (dictionary.size() < sizeof(EntryHeader)) return false;
    const auto entry = get<EntryHeader>(dictionary.data());
    const auto rest = dictionary.subspan(sizeof entry);
    const bool looks_right =
        (entry.id ^ entry.id_check) == 0xffff && entry.body_bytes <= rest.size();
    const bool good = looks_right && entry.checksum == checksum(rest.data(), entry.body_bytes) &&
                      add_entry(entry.id, rest.first(entry.body_bytes));
    if (looks_right && !good) {
      if (entry.body_bytes > bytes_to_waste) return false;
      bytes_to_waste -= entry.body_bytes;
    }
    intact = intact && good;
    // After damage, the next entry could start at any aligned place.
    const std::size_t step = round_up(good ? sizeof entry + entry.body_bytes : 1, kEntryAlignment);
    dictionary = dictionary.subspan(std::min(step, dictionary.size()));
  }
  return intact;
}

bool Schema::add_entry(std::uint16_t id, std::span<const std::byte> body) {
  BodyCursor cursor(body);
  const auto kind = cursor.number<EntryKind>();
  if (kind == EntryKind::kClient) {
    std::string name(cursor.text());
    if (!cursor.complete() || id == 0 || id == kUnnumberedClient) return false;
    if (id >= clients_.size()) clients_.resize(id + 1);
    clients_[id] = std::move(name);
    return true;
  }
  if (kind != EntryKind::kSource || id < kFirstSource) return false;

  Source source;
  source.line = cursor.number<std::uint32_t>();
  source.file = cursor.text();
  source.format = cursor.text();
  source.name = cursor.text();
  source.fields.resize(cursor.number<std::uint8_t>());
  std::vector<Type> types;
  for (Field& field : source.fields) {
    field.type = cursor.number<Type>();
    field.name = cursor.text();
    if (field.type > Type::kBytes) return false;
    types.push_back(field.type);
  }
  std::string_view arguments;
  if (version_ >= 3 && !cursor.at_end()) {
    source.level = cursor.number<Level>();
    arguments = cursor.text();
  }
  if (!cursor.complete() || source.fields.size() > kMaxFields || source.level > Level::kNone ||
      !plan_message(source, arguments, version_)) {
    return false;
  }
  const PayloadShape shape(types, layout_, version_);
  add_source(id, source, shape);
  if (layout_ == Layout::kCalls && source.name == kScopeEntryName) {
    source.name = kScopeReturnName;
    add_source(id + kReturnCode, std::move(source), shape);
  }
  return true;
}

void Schema::add_source(std::uint32_t code, Source source, const PayloadShape& shape) {
  if (code >= coded_.size()) coded_.resize(code + 1);
  if (coded_[code].source != kNoSource) return;
  source.index = sources_.size();
  coded_[code] = {shape, source.index};
  sources_.push_back(std::move(source));
}

void Schema::rename(std::uint32_t index, std::string_view message, std::string file,
                    std::uint32_t line) {
  Source& source = sources_.at(index);
  if (!source.fields.empty()) return;
  source.file = std::move(file);
  source.line = line;
  source.format.clear();
  for (const char letter : message)
    source.format.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  plan_message(source, {}, version_);
}

std::size_t Schema::read_blob(std::span<const std::byte> bytes, Value& value) const noexcept {
  StoredBlob blob;
  const std::size_t size = read_stored_blob(bytes, version_, blob);
  value.bytes = {reinterpret_cast<const char*>(bytes.data() + blob.start), blob.size};
  value.cut = blob.cut;
  value.null = blob.null;
  return size;
}

void Schema::decode(const RawEvent& event, std::span<Value, kMaxFields> values,
                    Record& record) const {
  const Coded& coded = coded_[event.code];
  const Source& source = sources_[coded.source];
  record.source = &source;
  record.values = values.first(source.fields.size());
  record.context = event.context;
  record.context_id = event.context_id;
  record.client = 0;
  record.client_name = {};
  record.pinned = event.pinned;
  record.shares_time = event.shares_time;
  const std::byte* at = event.payload;
  const std::byte* const end = at + event.payload_bytes;
  Value* value = values.data();
  bool has_clients = false;
  for (const Field& field : source.fields) {
    *value = {.bits = is_blob(field.type) ? 0 : scalar_bits(field.type, at)};
    has_clients = has_clients || field.type == Type::kClient;
    at += is_blob(field.type) ? read_blob({at, end}, *value) : coded.shape.stored_bytes(field.type);
    ++value;
  }
  for (std::size_t index = 0; has_clients && index < source.fields.size(); ++index) {
    if (source.fields[index].type != Type::kClient) continue;
    Value& client = values[index];
    if (client.bits == kUnnumberedClient) {
      at += read_blob({at, end}, client);
    } else if (client.bits < clients_.size()) {
      client.bytes = clients_[client.bits];
    }
    if (record.client != 0) continue;
    record.client = client.bits;
    record.client_name = client.bytes;
  }
}

}  // namespace tare::compact
