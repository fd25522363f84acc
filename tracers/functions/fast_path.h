// What the hooks share. Files that include this are always optimised and their hooks are flattened,
// so a hook calls no inline function: the linker might pick the program's instrumented copy of it.
#pragma once

#include <cstdint>

#include "tracers/compact/clocks.h"
#include "tracers/compact/frames.h"
#include "tracers/compact/lanes.h"
#include "tracers/compact/threads.h"
#include "tracers/functions/slow_path.h"

namespace tare::functions {

inline constexpr compact::Geometry kGeometry = geometry_of(compact::Layout::kCalls);

// A longer silence is left to the slow path, which checks the clock for a suspend.
inline constexpr std::uint64_t kLongestQuickGapTicks = 1 << 22;

// Where a thread's events go.
struct Writer {
  compact::ThreadLane* lane;
  std::uint64_t stint;
};

[[gnu::always_inline]] inline Writer current_writer() noexcept {
  const auto [stint, lanes_offset] = compact::current_ticket();
  return {reinterpret_cast<compact::ThreadLane*>(tare_functions_hooks.lanes + lanes_offset), stint};
}

// Records an event as BasicModule::emit_for_task does, and keeps the note as push_frame and
// pop_frame do. False if the event has to go to the slow path.
//
// Every load comes before the first store to the page, and a hook gets its writer before it stores
// anything. Where speculative store bypass is off, as on many hosts, a load waits until the address
// of each earlier store is known.
template <compact::Role kRole, bool kSharesTime = false>
[[gnu::always_inline]] inline bool record_quickly(Writer writer, std::uint32_t code) noexcept {
  using namespace compact;  // NOLINT(google-build-using-namespace)
  constexpr std::size_t kLastRecord = kPageBytes - kGeometry.header_bytes;
  ThreadLane& lane = *writer.lane;
  if (lane.gate != writer.stint) [[unlikely]]
    return false;
  store_relaxed(lane.gate, kBusyGate);
  compiler_fence();  // page_sweep.cc supplies the hardware fence.
  const auto give_up = [&lane] {
    store_release(lane.gate, 0);
    return false;
  };
  Page* const page = load_relaxed(lane.page);
  Note* const note = lane.note;
  std::uint64_t ticks = 0;
  if constexpr (kSharesTime) {
    ticks = page->last_ticks[0];
  } else if (tare_functions_hooks.coarse) {
    ticks = std::max(load_relaxed(coarse_clock.ticks), page->last_ticks[0]);
  } else {
    ticks = read_ticks();
  }
  std::uint64_t value = kSharesTime ? kGeometry.batch_value() : ticks - page->last_ticks[0];
  std::uint32_t commit = page->commit;
  if (bytes_of(commit) > kLastRecord) [[unlikely]]
    return give_up();
  if (!kSharesTime && value >= kGeometry.batch_value()) [[unlikely]] {
    if (value >= kLongestQuickGapTicks) return give_up();
    put_header<Layout::kCalls>(page->at(bytes_of(commit)), kSkipTime, value >> kGeometry.skip_bits,
                               0);
    commit += kGeometry.header_bytes;
    value %= 1U << kGeometry.skip_bits;
    if (value == kGeometry.batch_value() || bytes_of(commit) > kLastRecord) return give_up();
  }
  const auto write = [&] {
    put_header<Layout::kCalls>(page->at(bytes_of(commit)),
                               kRole == Role::kReturn ? code + kReturnCode : code, value, 0);
    store_relaxed(page->last_ticks[0], ticks);
    store_release(page->commit, commit + kOneEvent + kGeometry.header_bytes);  // The commit point.
  };
  if (note == nullptr) [[unlikely]] {
    write();
  } else if (const std::size_t top = note->top;
             note->hidden != 0 || (kRole == Role::kEntry ? top > kNoteBytes - sizeof(Frame)
                                                         : top <= note->floor)) [[unlikely]] {
    write();
    kRole == Role::kEntry ? void(++note->hidden) : pop_frame(*note);
  } else if constexpr (kRole == Role::kEntry) {
    put_frame(note->at(top), ticks + note->tick_offset, page->sequence, code);
    write();
    store_release(note->top, top + sizeof(Frame));
  } else {
    write();
    store_relaxed(note->top, top - sizeof(Frame));
  }
  store_release(lane.gate, writer.stint);
  return true;
}

}  // namespace tare::functions
