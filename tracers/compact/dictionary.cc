#include "tracers/compact/dictionary.h"

#include <cstring>

#include "tracers/compact/shared_word.h"

namespace tare::compact {
namespace {

void describe_number(const auto& piece, auto number) { piece(&number, sizeof number); }

void describe_text(const auto& piece, std::string_view text) {
  describe_number(piece, static_cast<std::uint32_t>(text.size()));
  if (!text.empty()) piece(text.data(), text.size());
}

}  // namespace

std::uint16_t Dictionary::add(std::uint16_t& next_id, const auto& describe) noexcept {
  FileHeader& header = storage_.header();
  std::size_t body_bytes = 0;
  describe([&](const void* /*data*/, std::size_t size) { body_bytes += size; });

  std::byte* const end = storage_.dictionary() + header.dictionary_bytes;
  for (const std::byte* at = storage_.dictionary(); at < end;) {
    const auto entry = get<EntryHeader>(at);
    const std::byte* body = at + sizeof entry;
    at = body + round_up(entry.body_bytes, kEntryAlignment);
    if (entry.body_bytes != body_bytes) continue;
    bool equal = true;
    describe([&](const void* data, std::size_t size) {
      equal = equal && std::memcmp(body, data, size) == 0;
      body += size;
    });
    if (equal) return entry.id;
  }

  const std::size_t total =
      header.dictionary_bytes + sizeof(EntryHeader) + round_up(body_bytes, kEntryAlignment);
  if (total > header.dictionary_capacity || next_id == kRefusedId) return kRefusedId;
  std::byte* const body = end + sizeof(EntryHeader);
  std::byte* to = body;
  describe([&](const void* data, std::size_t size) {
    std::memcpy(to, data, size);
    to += size;
  });
  put(end, EntryHeader{checksum(body, body_bytes), static_cast<std::uint32_t>(body_bytes), next_id,
                       static_cast<std::uint16_t>(~next_id)});
  store_release(header.dictionary_bytes, total);
  return next_id++;
}

std::uint16_t Dictionary::add_source(const Site& site, std::span<const Type> types) noexcept {
  return add(next_source_, [&](const auto& piece) {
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
  });
}

std::uint16_t Dictionary::add_client(std::string_view name) noexcept {
  return add(next_client_, [&](const auto& piece) {
    describe_number(piece, EntryKind::kClient);
    describe_text(piece, name);
  });
}

}  // namespace tare::compact
