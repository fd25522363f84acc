#include "tracers/compact/dictionary.h"

#include <cstring>
#include <utility>

#include "runtime/base/random.h"
#include "tracers/compact/shared_word.h"

namespace tare::compact {
namespace {

void describe_number(const auto& piece, auto number) { piece(&number, sizeof number); }

void describe_text(const auto& piece, std::string_view text) {
  describe_number(piece, static_cast<std::uint32_t>(text.size()));
  if (!text.empty()) piece(text.data(), text.size());
}

auto source_pieces(const Site& site, std::span<const Type> types) {
  return [&site, types](const auto& piece) {
    describe_number(piece, EntryKind::kSource);
    describe_number(piece, site.line);
    describe_text(piece, site.file);
    describe_text(piece, site.format);
    describe_text(piece, site.name);
    describe_number(piece, static_cast<std::uint8_t>(types.size()));
    for (std::size_t field = 0; field < types.size(); ++field) {
      describe_number(piece, types[field]);
      describe_text(piece, field < site.field_names.size() ? site.field_names[field] : "");
    }
    if (site.level == Level::kNone && site.arguments.empty()) return;
    describe_number(piece, site.level);
    describe_text(piece, site.arguments);
  };
}

auto client_pieces(std::string_view name) {
  return [name](const auto& piece) {
    describe_number(piece, EntryKind::kClient);
    describe_text(piece, name);
  };
}

struct Digest {
  explicit Digest(const auto& describe) {
    describe([&](const void* data, std::size_t size) {
      hash = mix(hash + checksum(data, size));
      body_bytes += size;
    });
  }
  std::size_t entry_bytes() const {
    return sizeof(EntryHeader) + round_up(body_bytes, kEntryAlignment);
  }

  std::uint64_t hash = 0;
  std::size_t body_bytes = 0;
};

}  // namespace

std::uint64_t hash_of_source(const Site& site, std::span<const Type> types) noexcept {
  return Digest(source_pieces(site, types)).hash;
}

std::optional<std::uint16_t> Dictionary::find(const Share& share,
                                              const auto& describe) const noexcept {
  const Digest digest(describe);
  // Read before the search, so that the search finds every entry that helped to fill the share.
  const bool is_full =
      load_acquire(share.next_id) == kRefusedId ||
      load_acquire(share.bytes) + digest.entry_bytes() > storage_.header().dictionary_capacity / 2;
  const std::uint32_t number = index().find(digest.hash, [&](std::uint32_t offset) {
    const std::byte* body = storage_.dictionary() + offset + sizeof(EntryHeader);
    bool equal = get<EntryHeader>(storage_.dictionary() + offset).body_bytes == digest.body_bytes;
    describe([&](const void* data, std::size_t size) {
      equal = equal && std::memcmp(std::exchange(body, body + size), data, size) == 0;
    });
    return equal;
  });
  if (number != 0) return get<EntryHeader>(storage_.dictionary() + index().value_of(number)).id;
  return is_full ? std::optional(kRefusedId) : std::nullopt;
}

std::uint16_t Dictionary::add(Share& share, const auto& describe) noexcept {
  if (const std::optional<std::uint16_t> id = find(share, describe)) return *id;
  const Digest digest(describe);
  const std::uint16_t id = share.next_id;
  const std::size_t offset = storage_.header().dictionary_bytes;
  std::byte* const body = storage_.dictionary() + offset + sizeof(EntryHeader);
  std::byte* to = body;
  describe([&](const void* data, std::size_t size) {
    std::memcpy(to, data, size);
    to += size;
  });
  put(storage_.dictionary() + offset,
      EntryHeader{checksum(body, digest.body_bytes), static_cast<std::uint32_t>(digest.body_bytes),
                  id, static_cast<std::uint16_t>(~id)});
  store_release(storage_.header().dictionary_bytes, offset + digest.entry_bytes());
  index().add(digest.hash, offset);
  store_release(share.bytes, share.bytes + digest.entry_bytes());
  store_release(share.next_id, id + 1);
  return id;
}

std::uint16_t Dictionary::add_source(const Site& site, std::span<const Type> types) noexcept {
  return add(sources_, source_pieces(site, types));
}

std::uint16_t Dictionary::add_client(std::string_view name) noexcept {
  return add(clients_, client_pieces(name));
}

std::optional<std::uint16_t> Dictionary::find_client(std::string_view name) const noexcept {
  return find(clients_, client_pieces(name));
}

}  // namespace tare::compact
