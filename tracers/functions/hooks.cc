// The hooks of -finstrument-functions. They are ordinary functions, and the same on any processor.
#include "tracers/functions/fast_path.h"

namespace tare::functions {
namespace {

std::uint32_t low_half(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

[[gnu::always_inline]] inline void push_call(const Call& next, std::uint32_t code) {
  const Writer writer = current_writer();
  Call* const call = own_calls.claim();
  call->function = next.function;
  call->return_address = next.return_address;
  call->hook_address = next.hook_address;
  call->code = code;
  CallStack::publish(call, next.sp);
  if (!record_quickly<compact::Role::kEntry>(writer, code)) [[unlikely]]
    record_entry();
}

[[gnu::noinline, gnu::flatten]] void enter_slowly(std::uintptr_t function,
                                                  std::uint32_t return_address,
                                                  std::uint32_t hook_address, std::uintptr_t sp) {
  const Call next{sp, function, return_address, hook_address};
  const std::uint32_t known = prepare_entry(next);
  if (known != kLeftOut) push_call(next, known % kReportsReturns);
}

// The top call may be of another function, which was left with no return.
[[gnu::noinline, gnu::flatten]] void leave_slowly(std::uintptr_t function, std::uintptr_t sp) {
  if (own_calls.limit == nullptr || function_map.find(function) == kLeftOut) return;
  if (own_calls.top == own_calls.limit && sp < own_calls.top->sp) return;  // It had no room.
  for (Call* call = own_calls.top; call != own_calls.bottom; --call) {
    if (call->function == function && call->sp != 0) return end_calls(call);
  }
}

}  // namespace

extern "C" {

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the compiler's names.
[[gnu::flatten]] void __cyg_profile_func_enter(void* address, void* return_address) {
  if (!compact::load_acquire(tare_functions_hooks.on)) return;
  const Call next{reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa()),
                  reinterpret_cast<std::uintptr_t>(address), low_half(return_address),
                  low_half(__builtin_return_address(0)) | 1};
  const std::uint32_t known = function_map.find(next.function);
  if (known == kLeftOut) return;
  Call* const top = own_calls.top;
  if (known == kUnknown || top >= own_calls.limit || first_ended(top, next) != nullptr)
      [[unlikely]] {
    return enter_slowly(next.function, next.return_address, next.hook_address, next.sp);
  }
  push_call(next, known % kReportsReturns);
}

[[gnu::flatten]] void __cyg_profile_func_exit(void* address, void* /*return_address*/) {
  if (!compact::load_relaxed(tare_functions_hooks.on)) return;
  const auto function = reinterpret_cast<std::uintptr_t>(address);
  const auto sp = reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa());
  Call* const top = own_calls.top;
  if (top >= own_calls.limit || top->function != function) [[unlikely]]
    return leave_slowly(function, sp);
  // The function may have freed its frame and jumped here. Until its stack pointer is brought up to
  // date, a signal handler may find that it has ended, and record its return.
  CallStack::publish(top, sp - 1);  // It must stay below its caller's.
  if (compact::load_relaxed(own_calls.top) != top) [[unlikely]]
    return CallStack::publish(top, 0);
  if (!record_quickly<compact::Role::kReturn>(current_writer(), top->code)) [[unlikely]]
    return end_calls(top);
  own_calls.pop(top);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // extern "C"
}  // namespace tare::functions
