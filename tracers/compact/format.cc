#include "tracers/compact/format.h"

#include "runtime/base/random.h"

namespace tare::compact {

std::uint64_t checksum(const void* data, std::size_t size) noexcept {
  const auto* bytes = static_cast<const std::byte*>(data);
  std::uint64_t sum = size;
  for (; size >= 8; bytes += 8, size -= 8) sum = fold(sum, get<std::uint64_t>(bytes));
  std::uint64_t tail = 0;
  std::memcpy(&tail, bytes, size);
  return fold(sum, tail);
}

std::uint64_t checksum(const Anchor& anchor) noexcept {
  return checksum(&anchor, offsetof(Anchor, checksum));
}

std::uint64_t checksum(const ClockBreak& clock_break) noexcept {
  return checksum(&clock_break, offsetof(ClockBreak, checksum));
}

std::uint64_t checksum(const FileHeader& header) noexcept {
  constexpr std::size_t kStart = offsetof(FileHeader, kind);
  const std::size_t end =
      header.kind == FileKind::kDump ? sizeof header : offsetof(FileHeader, later_anchors);
  return checksum(reinterpret_cast<const std::byte*>(&header) + kStart, end - kStart);
}

std::uint64_t checksum(const Page& page) noexcept {
  return fold(checksum(&page, offsetof(PageHeader, checksum)),
              checksum(page.body.data(), bytes_of(page.commit) - sizeof(PageHeader)));
}

std::uint64_t checksum(const Note& note) noexcept {
  return fold(checksum(&note, offsetof(NoteHeader, checksum)),
              checksum(note.body.data(), note.top - sizeof(NoteHeader)));
}

}  // namespace tare::compact
