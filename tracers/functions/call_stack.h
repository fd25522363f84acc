// A thread's open calls. They give a return its code, and show which calls an exception, a longjmp
// or a switch of stacks has left without one. Only the trace depends on them, never the program.
//
// A signal handler may run between any two instructions, and pushes and pops its own calls. So a
// slot is claimed before it is filled, and its `sp` is 0 except while all of it is valid.
#pragma once

#include <cstdint>

#include "tracers/compact/shared_word.h"

namespace tare::functions {

struct Call {
  // The function's stack pointer when it called the hook. A callee's is lower.
  std::uintptr_t sp;
  std::uintptr_t function;
  // -finstrument-functions also reports the functions that were inlined. Those share their host's
  // stack pointer and return address, and differ in where they call the hook from. These are the
  // low halves of the two addresses. __fentry__ sets neither.
  std::uint32_t return_address;
  std::uint32_t hook_address;
  std::uint32_t code;
};

struct CallStack {
  Call* top;
  // A hook's fast path needs top < limit. It is null until the thread's first call, and whenever
  // the thread is in the tracer.
  Call* limit;
  Call* bottom;  // Holds no call.
  // The first call on a stack that lies above its caller's: a fiber's, or a signal handler's. It
  // may have returned since.
  Call* other_stack;
  Call* interrupted;  // The call whose hook a signal has interrupted in the middle of an event.
  bool in_tracer;     // What it calls meanwhile, such as the program's own malloc, is not traced.
  bool is_inherited;  // The calls were entered before a fork, so this process's trace lacks them.

  [[gnu::always_inline]] Call* claim() noexcept {
    Call* const call = top + 1;
    compact::store_relaxed(top, call);
    compact::compiler_fence();
    return call;
  }

  [[gnu::always_inline]] static void publish(Call* call, std::uintptr_t sp) noexcept {
    compact::compiler_fence();
    compact::store_relaxed(call->sp, sp);
    compact::compiler_fence();
  }

  // `call` is the top one.
  [[gnu::always_inline]] void pop(Call* call) noexcept {
    publish(call, 0);
    compact::store_relaxed(top, call - 1);
  }
};

// Initial-exec storage is never allocated lazily, so a signal handler may be the first to touch it.
[[gnu::tls_model("initial-exec"),
  gnu::visibility("hidden")]] inline constinit thread_local CallStack own_calls{};

// Stack pointers that are out of order by more than this are taken to be on different stacks.
inline constexpr std::uintptr_t kStackGapBytes = 4096;

// Whether a function whose stack pointer is `sp` cannot be a callee of `call`.
[[gnu::always_inline]] inline bool is_at_or_above(std::uintptr_t sp, const Call& call) noexcept {
  return call.sp - 1 < sp;
}

// The outermost call that must have ended if `next` is on the same stack; null if there is none.
[[gnu::always_inline]] inline Call* first_ended(Call* top, const Call& next) noexcept {
  Call* first = nullptr;
  for (Call* call = top; is_at_or_above(next.sp, *call); --call) {
    const bool is_host = next.hook_address != 0 && call->return_address == next.return_address &&
                         call->hook_address != next.hook_address;
    if (!is_host) first = call;
    if (call[-1].sp + kStackGapBytes < call->sp) break;
  }
  return first;
}

}  // namespace tare::functions
