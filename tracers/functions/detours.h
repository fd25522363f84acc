// With plain -pg -mfentry, nothing reports a return. So the entry hook replaces the function's
// return address with a detour: an address in the tracer that records the return and then goes on.
//
// Each place that is returned to has a detour of its own, for ever. So the detour alone says where
// to go on to, whatever has happened to the stack meanwhile: a longjmp, a switch of fibers, a move
// to another thread. Its unwinding rule reads the same table, so exceptions, pthread_exit,
// backtrace() and debuggers pass through it as through a frame of no size.
//
// Detours come in groups of 8, in 16 bytes of code. Each of the first 8 bytes is one:
//
//   0     1    ...   6     7                    12                                    16
//   | nop | nop ... | nop | jmp to the handler | from here to the group's 8 targets   |
//
// They need not differ, as the detour's address is still just below the stack pointer.
#pragma once

#include <cstdint>

#include "tracers/compact/shared_word.h"
#include "tracers/functions/function_map.h"

#define TARE_DETOUR_GROUPS 16384

#pragma GCC visibility push(hidden)

namespace tare::functions {

inline constexpr std::size_t kDetours = std::size_t{8} * TARE_DETOUR_GROUPS;

// NOLINTBEGIN(modernize-avoid-c-arrays): detours.cc defines them in assembly.
extern "C" const char tare_functions_detours[2 * kDetours];
extern "C" std::uintptr_t tare_functions_targets[kDetours];  // 0 if the detour is free.
// NOLINTEND(modernize-avoid-c-arrays)

[[gnu::always_inline]] inline std::uintptr_t first_detour() noexcept {
  return reinterpret_cast<std::uintptr_t>(tare_functions_detours);
}

[[gnu::always_inline]] inline bool is_detour(std::uintptr_t address) noexcept {
  return address - first_detour() < sizeof tare_functions_detours;
}

[[gnu::always_inline]] inline std::uintptr_t target_of(std::uintptr_t detour) noexcept {
  return compact::load_relaxed(
      tare_functions_targets[(detour - first_detour()) / 16 * 8 + detour % 8]);
}

// 0 if none is left.
[[gnu::always_inline]] inline std::uintptr_t detour_to(std::uintptr_t target) noexcept {
  std::size_t index = target / 8 % kDetours;
  for (int probes = 0; probes < kMostProbes; ++probes) {
    std::uintptr_t& known = tare_functions_targets[index];
    if (compact::load_relaxed(known) == 0) [[unlikely]]
      compact::replace_word(known, 0, target);
    if (compact::load_relaxed(known) == target) [[likely]]
      return first_detour() + index / 8 * 16 + index % 8;
    index = (index + kProbeStride) % kDetours;
  }
  return 0;
}

}  // namespace tare::functions

#pragma GCC visibility pop
