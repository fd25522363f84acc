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

// A longer silence is left to the slow path, which checks the clock for a suspend.
inline constexpr std::uint64_t kLongestQuickGapTicks = 1 << 22;

// Records an event as BasicModule::emit_for_task does. False if it has to go to the slow path.
template <compact::Role kRole, bool kSharesTime = false>
[[gnu::always_inline]] inline bool record_quickly(std::uint32_t code) noexcept {
  using namespace compact;  // NOLINT(google-build-using-namespace)
  constexpr Geometry kGeometry = geometry_of(Layout::kCalls);
  const auto [stint, lanes_offset] = current_ticket();
  auto& lane = *reinterpret_cast<ThreadLane*>(tare_functions_hooks.lanes + lanes_offset);
  if (lane.gate != stint) [[unlikely]]
    return false;
  store_relaxed(lane.gate, kBusyGate);
  compiler_fence();  // page_sweep.cc supplies the hardware fence.
  const auto give_up = [&lane] {
    store_release(lane.gate, 0);
    return false;
  };
  Page* const page = load_relaxed(lane.page);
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
  if (bytes_of(commit) > kPageBytes - 2 * kGeometry.header_bytes) [[unlikely]]
    return give_up();
  if (!kSharesTime && value >= kGeometry.batch_value()) [[unlikely]] {
    if (value >= kLongestQuickGapTicks) return give_up();
    put_header<Layout::kCalls>(page->at(bytes_of(commit)), kSkipTime, value >> kGeometry.skip_bits,
                               0);
    commit += kGeometry.header_bytes;
    value %= 1U << kGeometry.skip_bits;
    if (value == kGeometry.batch_value()) return give_up();
  }
  put_header<Layout::kCalls>(page->at(bytes_of(commit)),
                             kRole == Role::kReturn ? code + kReturnCode : code, value, 0);
  store_relaxed(page->last_ticks[0], ticks);
  store_release(page->commit, commit + kOneEvent + kGeometry.header_bytes);  // The commit point.
  if (lane.note != nullptr) [[likely]] {
    kRole == Role::kEntry ? push_frame(*lane.note, *page, code, {}) : pop_frame(*lane.note);
  }
  store_release(lane.gate, stint);
  return true;
}

}  // namespace tare::functions
