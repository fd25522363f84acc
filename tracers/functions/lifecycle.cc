#include "tracers/functions/lifecycle.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <array>
#include <cstdio>
#include <system_error>
#include <utility>

#include "runtime/base/errors.h"
#include "tracers/functions/slow_path.h"
#include "tracers/functions/tracer.h"

namespace tare::functions {

constinit HookState tare_functions_hooks{};
constinit Tracer* tracer = nullptr;

namespace {

constexpr std::size_t kCallStackBytes = (kMostOpenCalls + 1) * sizeof(Call);

// A thread's keys are destroyed in the order of their making, and compact's is between these two.
// The program's come later, so tracing goes on until the second round of destructors.
pthread_key_t key_before;
pthread_key_t key_after;
constinit char first_round = 0;
constinit char second_round = 0;

void watch_exit(const char& round) {
  pthread_setspecific(key_before, &round);
  pthread_setspecific(key_after, &round);
}

void before_thread_exit(void* /*round*/) {
  end_calls(own_calls.bottom + 1);  // Those that pthread_exit() has left.
  enter_tracer();
}

void after_thread_exit(void* round) {
  if (round == &first_round) {
    watch_exit(second_round);
    return leave_tracer();
  }
  munmap(own_calls.bottom, kCallStackBytes);
  own_calls = {.in_tracer = true};
}

void make_key(pthread_key_t& key, void (*destroy)(void*)) {
  if (const int error = pthread_key_create(&key, destroy); error != 0) {
    throw std::system_error(error, std::generic_category(), "pthread_key_create");
  }
}

// These run outside compact's own handlers. Until those have run, a child still has its parent's
// file.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool was_in_tracer = false;

void before_fork() {
  was_in_tracer = own_calls.in_tracer;
  enter_tracer();
}

void after_fork_in_parent() {
  if (!was_in_tracer) leave_tracer();
}

void after_fork_in_child() {
  own_calls.is_inherited = true;
  after_fork_in_parent();
}

void report(const char* cause, const std::string& fix) {
  std::fprintf(stderr, "tare::functions: not tracing: %s\n", cause);
  if (!fix.empty()) std::fprintf(stderr, "  %s\n", fix.c_str());
}

void start() {
  const std::optional<Request> request = read_environment();
  if (!request) return;
  make_key(key_before, before_thread_exit);
  tracer = new Tracer(*request);
  make_key(key_after, after_thread_exit);
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  if (has_shadow_stack()) {
    report("functions built with -mfentry, as the processor checks return addresses",
           "build with -finstrument-functions");
  }
  tare_functions_hooks.coarse = request->coarse;
  tare_functions_hooks.lanes = reinterpret_cast<std::byte*>(&tracer->tables());
  compact::store_release(tare_functions_hooks.on, true);
}

// compact names its threads, and starts them with every signal blocked.
bool is_tracers_thread(const InTracer& scope) {
  std::array<char, 16> name{};
  return sigismember(&scope.old_mask(), SIGSEGV) == 1 && prctl(PR_GET_NAME, name.data()) == 0 &&
         std::string_view(name.data()).starts_with("tare-");
}

}  // namespace

bool attach_thread(const InTracer& scope) noexcept {
  if (is_tracers_thread(scope)) return false;
  void* const calls = mmap(nullptr, kCallStackBytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (calls == MAP_FAILED) return false;
  madvise(calls, kCallStackBytes, MADV_NOHUGEPAGE);
  own_calls.top = own_calls.bottom = static_cast<Call*>(calls);
  watch_exit(first_round);
  return true;
}

bool has_shadow_stack() noexcept {
  std::uint64_t pointer = 0;
#ifdef __x86_64__
  asm volatile("rdsspq %0" : "+r"(pointer));  // It does nothing if there is none.
#endif
  return pointer != 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the C library's names.
extern "C" {

// Weak, so that a library that has its own copy of all this starts the program's, whose hooks it
// calls.
[[gnu::weak]] void tare_functions_start() noexcept {
  static constinit bool has_started = false;
  if (std::exchange(has_started, true)) return;
  const compact::KeepErrno keep;
  try {
    start();
  } catch (const UsageError& error) {
    report(error.what(), error.fix());
  } catch (const std::exception& error) {
    report(error.what(), {});
  }
}

// It replaces the C library's, rather than wrapping it, to see the calls of shared libraries too.
[[gnu::weak]] int dlclose(void* handle) noexcept {
  const auto real = reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "dlclose"));
  if (real == nullptr) return 0;  // A static program keeps the library, as POSIX allows.
  if (tracer == nullptr) return real(handle);
  tracer->begin_unloading();
  const int result = real(handle);
  tracer->end_unloading();
  return result;
}

// A program that is linked with -pg calls these to start gprof's timer and to write gmon.out.
[[gnu::weak]] void __monstartup(std::uintptr_t /*start*/, std::uintptr_t /*end*/) {}
[[gnu::weak]] void _mcleanup() {}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

// After compact's own, and before the program's.
[[gnu::constructor(102)]] static void start_at_load() { tare_functions_start(); }

}  // namespace tare::functions
