// The tracer calls code that may be instrumented: the program's own malloc, or its copy of a
// template. Those calls must not be traced, and the program must see no sign of the tracer's work.
#pragma once

#include <pthread.h>

#include <cfenv>
#include <csignal>

#include "tracers/compact/system.h"
#include "tracers/functions/call_stack.h"

namespace tare::functions {

inline constexpr std::size_t kMostOpenCalls = 1 << 18;

// Everything here is inlined, as it runs while the hooks are still on.
[[gnu::always_inline]] inline void enter_tracer() noexcept {
  own_calls.limit = nullptr;
  own_calls.in_tracer = true;
  compact::compiler_fence();
}

[[gnu::always_inline]] inline void leave_tracer() noexcept {
  compact::compiler_fence();
  own_calls.in_tracer = false;
  if (own_calls.bottom != nullptr) own_calls.limit = own_calls.bottom + kMostOpenCalls;
}

// Signals wait until its end, so that their handlers are traced. So does a cancellation.
class InTracer {
 public:
  [[gnu::always_inline]] InTracer() noexcept {
    compact::block_signals(mask_);
    enter_tracer();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
#ifdef __x86_64__
    floating_point_ = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(0x1f80);  // No traps.
#else
    feholdexcept(&floating_point_);
#endif
  }
  InTracer(const InTracer&) = delete;

  // Not noexcept, as a cancellation that has waited may unwind from here.
  [[gnu::always_inline]] ~InTracer() noexcept(false) {
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(floating_point_);
#else
    fesetenv(&floating_point_);
#endif
    errno = errno_;
    if (!stays_) leave_tracer();
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
    pthread_setcancelstate(cancel_state_, nullptr);
  }

  const sigset_t& old_mask() const noexcept { return mask_; }
  // The thread will never be traced.
  void stay() noexcept { stays_ = true; }

 private:
  int errno_ = errno;
  int cancel_state_ = 0;
  bool stays_ = false;
  sigset_t mask_;
#ifdef __x86_64__
  unsigned floating_point_;  // The tracer does no arithmetic with the x87.
#else
  std::fenv_t floating_point_;
#endif
};

}  // namespace tare::functions
