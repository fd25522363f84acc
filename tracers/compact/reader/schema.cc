#include "tracers/compact/reader/schema.h"

#include <algorithm>
#include <array>

#include "tracers/compact/encoding.h"
#include "tracers/compact/site.h"

namespace tare::compact {
namespace {

// The stored size of each Type. For a string or span, it is that of the length byte.
constexpr std::array<std::uint8_t, 16> kTypeBytes{1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 1, 1, 8, 2, 1, 1};

constexpr std::size_t blob_bytes(std::uint8_t mark) {
  return mark == kNullMark ? 0 : std::min<std::size_t>(mark, kMaxStringBytes);
}

// Reads an entry's body. Past its end it gives zeros, and complete() is false.
class BodyCursor {
 public:
  explicit BodyCursor(std::span<const std::byte> body) : rest_(body) {}

  bool complete() const { return !overrun_ && rest_.empty(); }

  template <class T>
  T number() {
    const auto bytes = take(sizeof(T));
    return bytes.empty() ? T{} : get<T>(bytes.data());
  }

  std::string text() {
    const auto bytes = take(number<std::uint32_t>());
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

 private:
  std::span<const std::byte> take(std::size_t size) {
    overrun_ = overrun_ || size > rest_.size();
    const auto bytes = rest_.first(overrun_ ? 0 : size);
    rest_ = rest_.subspan(bytes.size());
    return bytes;
  }

  std::span<const std::byte> rest_;
  bool overrun_ = false;
};

// Shares the format's text out among the fields. False if the two don't agree.
bool split_format(Source& source) {
  std::size_t count = 0;
  const bool parsed = parse_format(
      source.format, [&](std::string_view text) { source.suffix += text; },
      [&](bool hex) {
        if (count < source.fields.size()) {
          source.fields[count].prefix.swap(source.suffix);
          source.fields[count].hex = hex;
        }
        ++count;
      });
  return parsed && count == source.fields.size();
}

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

Value blob_at(const std::byte* at) {
  const auto mark = get<std::uint8_t>(at);
  return {.bytes = {reinterpret_cast<const char*>(at + 1), blob_bytes(mark)},
          .cut = mark == kCutMark,
          .null = mark == kNullMark};
}

}  // namespace

bool Schema::add_entries(std::span<const std::byte> dictionary) {
  bool intact = true;
  while (!dictionary.empty()) {
    if (dictionary.size() < sizeof(EntryHeader)) return false;
    const auto entry = get<EntryHeader>(dictionary.data());
    const auto rest = dictionary.subspan(sizeof entry);
    const bool good = (entry.id ^ entry.id_check) == 0xffff && entry.body_bytes <= rest.size() &&
                      entry.checksum == checksum(rest.data(), entry.body_bytes) &&
                      add_entry(entry.id, rest.first(entry.body_bytes));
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
    std::string name = cursor.text();
    if (!cursor.complete() || id == 0 || id == kUnnumberedClient) return false;
    if (id >= clients_.size()) clients_.resize(id + 1);
    clients_[id] = std::move(name);
    return true;
  }
  if (kind != EntryKind::kSource || id < kFirstSource) return false;

  Source source{.index = static_cast<std::uint32_t>(sources_.size())};
  source.line = cursor.number<std::uint32_t>();
  source.file = cursor.text();
  source.format = cursor.text();
  source.name = cursor.text();
  source.fields.resize(cursor.number<std::uint8_t>());
  Shape shape{.fixed_bytes = 0, .source = source.index};
  for (Field& field : source.fields) {
    field.type = cursor.number<Type>();
    field.name = cursor.text();
    if (field.type > Type::kBytes) return false;
    shape.fixed_bytes += stored_bytes(field.type);
    shape.varies = shape.varies || is_blob(field.type) || field.type == Type::kClient;
  }
  if (!cursor.complete() || source.fields.size() > kMaxFields || !split_format(source))
    return false;
  if (id >= shapes_.size()) shapes_.resize(id + 1);
  if (shapes_[id].fixed_bytes == kInvalid) {
    shapes_[id] = shape;
    sources_.push_back(std::move(source));
  }
  return true;
}

std::size_t Schema::stored_bytes(Type type) const noexcept {
  const std::size_t bytes = kTypeBytes[static_cast<std::size_t>(type)];
  return is_blob(type) ? bytes : std::max(bytes, geometry_of(layout_).least_scalar);
}

std::size_t Schema::measure(const Source& source, std::span<const std::byte> bytes) const noexcept {
  std::size_t size = 0;
  std::size_t names = 0;
  for (const Field& field : source.fields) {
    if (size + stored_bytes(field.type) > bytes.size()) return kInvalid;
    names += field.type == Type::kClient && get<std::uint16_t>(&bytes[size]) == kUnnumberedClient;
    if (is_blob(field.type)) size += blob_bytes(get<std::uint8_t>(&bytes[size]));
    size += stored_bytes(field.type);
  }
  for (; names > 0; --names) {
    if (size >= bytes.size()) return kInvalid;
    size += 1 + blob_bytes(get<std::uint8_t>(&bytes[size]));
  }
  return size <= bytes.size() ? size : kInvalid;
}

void Schema::decode(const RawEvent& event, std::span<Value, kMaxFields> values,
                    Record& record) const {
  const Source& source = sources_[shapes_[event.code].source];
  record.source = &source;
  record.values = values.first(source.fields.size());
  record.context = event.context;
  record.context_id = event.context_id;
  record.client = 0;
  record.client_name = {};
  const std::byte* at = event.payload;
  Value* value = values.data();
  bool has_clients = false;
  for (const Field& field : source.fields) {
    *value = is_blob(field.type) ? blob_at(at) : Value{.bits = scalar_bits(field.type, at)};
    has_clients = has_clients || field.type == Type::kClient;
    at += stored_bytes(field.type) + value->bytes.size();
    ++value;
  }
  for (std::size_t index = 0; has_clients && index < source.fields.size(); ++index) {
    if (source.fields[index].type != Type::kClient) continue;
    Value& client = values[index];
    if (client.bits == kUnnumberedClient) {
      const Value name = blob_at(at);
      client.bytes = name.bytes;
      client.cut = name.cut;
      at += 1 + name.bytes.size();
    } else if (client.bits < clients_.size()) {
      client.bytes = clients_[client.bits];
    }
    if (record.client != 0) continue;
    record.client = client.bits;
    record.client_name = client.bytes;
  }
}

}  // namespace tare::compact
