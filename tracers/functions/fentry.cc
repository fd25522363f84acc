// The hooks of -pg -mfentry, for x86-64. A function calls __fentry__ before anything else and, with
// GCC's -minstrument-return=call, __return__ after everything else. Either way the word above the
// hook's return address is the function's own, and every register may be live. So this file is
// compiled to use no vector or x87 register, and its functions save the others.
//
// Each function returns through a detour (detours.h) until it is seen to call __return__.
#include <cpuid.h>

// GCC hides this with the vector registers, and compact's headers mention it.
#define __builtin_ia32_lfence() asm volatile("lfence")  // NOLINT

#include "tracers/functions/detours.h"
#include "tracers/functions/fast_path.h"

#define TARE_KEEPS_REGISTERS [[gnu::no_caller_saved_registers, gnu::noinline, gnu::flatten]]

namespace tare::functions {
namespace {

constexpr std::uint32_t kSavedState = 0xe7;  // For xsave: x87, SSE, AVX and AVX-512.
constexpr std::uint32_t kLegacyBytes = 512;  // What fxsave writes. xsave's header follows.
constexpr std::uint32_t kSaveHeaderBytes = 64;

std::uint32_t measure_saved_state() {
  std::uint32_t size = 0;
  std::uint32_t offset = 0;
  std::uint32_t features = 0;
  std::uint32_t unused = 0;
  __cpuid(1, size, offset, features, unused);
  if ((features & bit_OSXSAVE) == 0) return kLegacyBytes;
  std::uint32_t end = kLegacyBytes + kSaveHeaderBytes;
  for (std::uint32_t part = 2; kSavedState >> part != 0; ++part) {
    __cpuid_count(0xd, part, size, offset, features, unused);
    end = std::max(end, offset + size);
  }
  return end;
}

// Calls ordinary code, which may use any register.
template <class Work>
TARE_KEEPS_REGISTERS [[gnu::force_align_arg_pointer]] void with_state_saved(Work work) {
  static constinit std::uint32_t known_bytes = 0;
  if (own_calls.in_tracer) return;
  if (compact::load_relaxed(known_bytes) == 0) {
    compact::store_relaxed(known_bytes, measure_saved_state());
  }
  const std::uint32_t bytes = compact::load_relaxed(known_bytes);
  auto* const area = static_cast<std::uint64_t*>(__builtin_alloca_with_align(bytes, 512));
  if (bytes == kLegacyBytes) {
    asm volatile("fxsave64 (%0)" : : "r"(area) : "memory");
    work();
    asm volatile("fxrstor64 (%0)" : : "r"(area) : "memory");
    return;
  }
  for (std::uint32_t at = kLegacyBytes; at < kLegacyBytes + kSaveHeaderBytes; at += 8) {
    compact::store_relaxed(area[at / 8], 0);
  }
  asm volatile("xsave64 (%0)" : : "r"(area), "a"(kSavedState), "d"(0) : "memory");
  work();
  asm volatile("xrstor64 (%0)" : : "r"(area), "a"(kSavedState), "d"(0) : "memory");
}

// Where a function's return address is. That is also its stack pointer in either hook.
using Slot = std::uintptr_t*;

std::uintptr_t sp_of(Slot slot) { return reinterpret_cast<std::uintptr_t>(slot); }
std::uintptr_t function_of(Slot slot) { return slot[-1]; }

TARE_KEEPS_REGISTERS void leave_out_of_order(Slot slot) {
  if (own_calls.limit == nullptr) return;
  if (own_calls.other_stack > own_calls.top) own_calls.other_stack = nullptr;
  // The usual case is a function that is left out.
  if (own_calls.top->sp > sp_of(slot) && own_calls.other_stack == nullptr) return;
  for (Call* call = own_calls.top; call != own_calls.bottom; --call) {
    if (call->sp == sp_of(slot)) return with_state_saved([call] { end_calls(call); });
  }
}

// Whether the fast path recorded it.
[[gnu::always_inline]] inline bool leave(Slot slot) {
  Call* const top = own_calls.top;
  if (own_calls.limit != nullptr && top->sp == sp_of(slot) &&
      record_quickly<compact::Role::kReturn>(current_writer(), top->code)) [[likely]] {
    own_calls.pop(top);
    return true;
  }
  leave_out_of_order(slot);
  return false;
}

// `known` is what the map says of the function, which is not left out.
template <bool kSharesTime = false>
[[gnu::always_inline]] inline void push_call(Slot slot, std::uint32_t known) {
  if (known < kReportsReturns) {
    const std::uintptr_t detour = detour_to(*slot);
    if (detour == 0) [[unlikely]]
      return;
    compact::store_relaxed(*slot, detour);
  }
  const Writer writer = current_writer();
  const std::uintptr_t function = function_of(slot);
  Call* const call = own_calls.claim();
  call->function = function;
  call->code = known % kReportsReturns;
  CallStack::publish(call, sp_of(slot));
  if (!record_quickly<compact::Role::kEntry, kSharesTime>(writer, known % kReportsReturns))
      [[unlikely]] {
    with_state_saved([] { record_entry(); });
  }
}

TARE_KEEPS_REGISTERS void enter_slowly(Slot slot) {
  std::uint32_t known = kLeftOut;
  with_state_saved([slot, &known] { known = prepare_entry({sp_of(slot), function_of(slot)}); });
  if (known != kLeftOut) push_call(slot, known);
}

template <bool kSharesTime = false>
[[gnu::always_inline]] inline void enter(Slot slot) {
  const std::uint32_t known = function_map.find(function_of(slot));
  if (known == kLeftOut) return;
  Call* const top = own_calls.top;
  if (known == kUnknown || top >= own_calls.limit || is_at_or_above(sp_of(slot), *top))
      [[unlikely]] {
    return enter_slowly(slot);
  }
  push_call<kSharesTime>(slot, known);
}

// The caller has jumped here in place of returning. Nothing runs between its return and this
// entry, so one reading of the clock serves both.
TARE_KEEPS_REGISTERS void enter_by_tail_call(Slot slot) {
  compact::store_relaxed(*slot, target_of(*slot));
  leave(slot) ? enter<true>(slot) : enter(slot);
}

TARE_KEEPS_REGISTERS void stop_detours(Slot slot) {
  compact::store_relaxed(*slot, target_of(*slot));
  const Call* const top = own_calls.top;
  if (own_calls.limit == nullptr || top->sp != sp_of(slot)) return;
  if (function_map.find(top->function) != top->code) return;
  with_state_saved([top] { note_reported_return(*top); });
}

}  // namespace

extern "C" {
#pragma GCC visibility push(hidden)

TARE_KEEPS_REGISTERS [[gnu::used]] void tare_functions_on_entry() {
  const auto slot = static_cast<Slot>(__builtin_dwarf_cfa());
  is_detour(*slot) ? enter_by_tail_call(slot) : enter(slot);
}

TARE_KEEPS_REGISTERS [[gnu::used]] void tare_functions_on_return() {
  const auto slot = static_cast<Slot>(__builtin_dwarf_cfa());
  if (is_detour(*slot)) [[unlikely]]
    stop_detours(slot);
  leave(slot);
}

TARE_KEEPS_REGISTERS [[gnu::used]] void tare_functions_on_detour() {
  const auto slot = static_cast<Slot>(__builtin_dwarf_cfa());
  compact::store_relaxed(*slot, target_of(*slot));
  leave(slot);
}

#pragma GCC visibility pop
}  // extern "C"
}  // namespace tare::functions

// While tracing is off, these return before any register is saved.
static_assert(offsetof(tare::functions::HookState, on) == 0);
asm(R"(
  .macro tare_hook name, body
  .pushsection .text
  .balign 16
  .globl \name
  .type \name, @function
\name:
  .cfi_startproc
  endbr64
  cmpb $0, tare_functions_hooks(%rip)
  jne \body
  ret
  .cfi_endproc
  .size \name, . - \name
  .popsection
  .endm
  tare_hook __fentry__, tare_functions_on_entry
  tare_hook __return__, tare_functions_on_return
)");
