// A thread's stack of open scopes, in its note. The thread changes it only while its first lane is
// busy, so a signal handler never sees half of a change.
#pragma once

#include <cstdint>
#include <span>

#include "tracers/compact/encoding.h"
#include "tracers/compact/shared_word.h"

namespace tare::compact {

// What an event belongs to, and what it does to the open scopes. All but kCpu belong to the task.
enum class Role : std::uint8_t { kTask, kCpu, kEntry, kReturn };

// Stores a Frame as two words, as to build it elsewhere and copy it would stall.
[[gnu::always_inline]] inline void put_frame(std::byte* to, std::uint64_t ticks,
                                             std::uint32_t sequence, std::uint32_t code,
                                             std::size_t payload_bytes = 0) noexcept {
  static_assert(offsetof(Frame, sequence) == 8 && offsetof(Frame, code) == 12 &&
                offsetof(Frame, payload_bytes) == 14 && offsetof(Frame, words) == 15);
  put(put(to, ticks), sequence | std::uint64_t{code} << 32 | payload_bytes << 48 |
                          frame_bytes(payload_bytes) / 8 << 56);
}

// `page` is where the entry has just been written.
[[gnu::always_inline]] inline void push_frame(Note& note, const Page& page, std::uint32_t code,
                                              std::span<const std::byte> payload) noexcept {
  const std::size_t size = frame_bytes(payload.size());
  const std::size_t top = note.top + size;
  if (top > kNoteBytes || note.hidden != 0 || payload.size() > UINT8_MAX) [[unlikely]] {
    ++note.hidden;
    return;
  }
  std::byte* const start = note.at(note.top);
  put_frame(start, page.last_ticks[0] + note.tick_offset, page.sequence, code, payload.size());
  if (!payload.empty()) {
    copy_short(start + sizeof(Frame), payload.data(), payload.size());
    put<std::uint8_t>(start + size - 1, size / 8);
  }
  store_release(note.top, top);
}

// A task that has come from another thread may return from scopes that have no frame here.
[[gnu::always_inline]] inline void pop_frame(Note& note) noexcept {
  if (note.hidden != 0) [[unlikely]] {
    --note.hidden;
  } else if (note.top > note.floor) [[likely]] {
    store_relaxed(note.top, note.top - 8 * get<std::uint8_t>(note.at(note.top - 1)));
  }
}

// Calls visit(offset, frame) for each frame that lies wholly below `end`, outermost first. Returns
// where the last of them ends.
std::size_t for_each_frame(const Note& note, std::size_t end, const auto& visit) {
  end = std::min(end, kNoteBytes);
  std::size_t offset = sizeof(NoteHeader);
  while (offset + sizeof(Frame) <= end) {
    const auto frame = get<Frame>(note.at(offset));
    const std::size_t size = frame_bytes(frame.payload_bytes);
    if (offset + size > end || frame.words != size / 8) break;
    visit(offset, frame);
    offset += size;
  }
  return offset;
}

}  // namespace tare::compact
