// Ends the calls that a longjmp or an exception leaves, at the time when it leaves them. The
// program is linked with --wrap for each function here, as in compact/link/wrappers.cc. A shared
// library's jumps are not seen, and the calls that they leave end at the thread's next event.
#include <csetjmp>
#include <cstdint>

#include "tracers/functions/slow_path.h"

namespace {

// glibc stores a jmp_buf's stack pointer xor a secret of the process.
[[gnu::always_inline]] inline std::uintptr_t masked_sp(const __jmp_buf_tag* target) {
#if defined(__x86_64__)
  const std::uintptr_t stored = target->__jmpbuf[6];
  return stored >> 17 | stored << 47;
#elif defined(__aarch64__)
  return target->__jmpbuf[13];
#else
  return 0;
#endif
}

[[gnu::noinline]] std::uintptr_t callers_sp() {
  asm volatile("");
  return reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa());
}

[[gnu::noinline]] std::uintptr_t find_secret() {
  std::jmp_buf here;
  _setjmp(here);
  return masked_sp(here) ^ callers_sp();
}

[[gnu::noinline]] std::uintptr_t find_secret_deeper() {
  const volatile std::uintptr_t secret = find_secret();
  return secret;
}

void before_jump(const __jmp_buf_tag* target) {
  if (tare::functions::own_calls.limit == nullptr) return;
  // The two differ if the C library keeps the pointer in some other way.
  const std::uintptr_t secret = find_secret();
  if (secret == find_secret_deeper()) tare::functions::end_calls_below(masked_sp(target) ^ secret);
}

}  // namespace

#define TARE_WRAP_JUMP(name)                                                      \
  [[noreturn]] void __real_##name(__jmp_buf_tag*, int);                           \
  [[gnu::weak, gnu::used]] void __wrap_##name(__jmp_buf_tag* target, int value) { \
    before_jump(target);                                                          \
    __real_##name(target, value);                                                 \
  }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

TARE_WRAP_JUMP(longjmp)
TARE_WRAP_JUMP(_longjmp)
TARE_WRAP_JUMP(siglongjmp)
TARE_WRAP_JUMP(__longjmp_chk)

void* __real___cxa_begin_catch(void*);
[[gnu::weak, gnu::used]] void* __wrap___cxa_begin_catch(void* exception) {
  tare::functions::end_calls_below(reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa()));
  return __real___cxa_begin_catch(exception);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
