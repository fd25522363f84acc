// A program for the tests to trace. Its first argument names a scene, which aborts if tracing has
// changed what it does. It uses the C library alone, so that each traced function is one of these.
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#ifdef __x86_64__
#include <immintrin.h>
#endif

// NOLINTBEGIN: it does on purpose what the checks warn of.
#ifdef __clang__
#define TRACED [[gnu::noinline]]
#else
#define TRACED [[gnu::noipa]]
#endif
#define UNTRACED [[gnu::no_instrument_function]]
// Keeps a function from being dropped, or the call before it from becoming a jump.
#define STAY asm volatile("" ::: "memory")
#define CHECK(condition) \
  if (!(condition)) std::fprintf(stderr, "line %d: %s\n", __LINE__, #condition), std::abort()

char** arguments;
volatile int one = 1;

TRACED void leaf() { STAY; }
TRACED void branch() {
  leaf(), leaf();
  STAY;
}
TRACED void die() {
  raise(SIGKILL);
  STAY;
}

namespace shapes {
template <class T>
TRACED T twice(T value) {
  STAY;
  return value + value;
}
}  // namespace shapes

TRACED void nest() {
  branch();
  CHECK(shapes::twice<int>(one) == 2);
}

TRACED void many() {
  for (int left = std::atoi(arguments[2]); left > 0; --left) leaf();
  STAY;
}

TRACED void pauses() {
  for (const int microseconds : (const int[]){100, 20'000}) usleep(microseconds), leaf();
  STAY;
}

TRACED void recurse(int depth) {
  if (depth > 1) recurse(depth - 1);
  STAY;
}
UNTRACED void* recurse_deeply(void*) {
  recurse(300'000), leaf();
  STAY;
  return nullptr;
}
TRACED void deep() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 20);
  pthread_t thread;
  pthread_create(&thread, &attributes, recurse_deeply, nullptr);
  pthread_join(thread, nullptr);
}

TRACED int jumped_to(int value) {
  STAY;
  return value + 1;
}
TRACED int jumper(int value) { return jumped_to(value + 1); }
TRACED void tail() {
  CHECK(jumper(one) == 3);
  leaf();
  STAY;
}

// The program's own allocator, which the tracer calls too.
extern "C" void* __libc_malloc(std::size_t);
extern "C" TRACED void* malloc(std::size_t size) noexcept {
  void* const block = __libc_malloc(size);
  STAY;
  return block;
}

int cleanups = 0;
struct Cleanup {
  TRACED ~Cleanup() { ++cleanups; }
};
TRACED void thrower() {
  if (one) throw 7;
}
TRACED void cleaner() {
  const Cleanup cleanup;
  thrower();
  STAY;
}
TRACED void exceptions() {
  for (int round = 0; round < 2; ++round) {
    try {
      cleaner();
    } catch (int value) {
      CHECK(value == 7);
    }
  }
  CHECK(cleanups == 2);
  die();
  STAY;
}

sigjmp_buf target;
void (*jump)(sigjmp_buf, int) = siglongjmp;
TRACED void leap() {
  if (one) jump(target, 1);
  STAY;
}
TRACED void run_up() {
  leap();
  STAY;
}
TRACED void jumps() {
  if (sigsetjmp(target, 0) == 0) run_up();
  if (sigsetjmp(target, 0) == 0) run_up();
  raise(SIGKILL);
  STAY;
}
// As a shared library would, which is not linked with --wrap.
TRACED void unseen_jumps() {
  jump = reinterpret_cast<decltype(jump)>(dlsym(RTLD_DEFAULT, "siglongjmp"));
  if (sigsetjmp(target, 0) == 0) run_up();
  if (sigsetjmp(target, 0) == 0) run_up();
  STAY;
}

TRACED void quit() {
  if (one) pthread_exit(&cleanups);
  STAY;
}
TRACED void* quitter(void*) {
  const Cleanup cleanup;
  quit();
  STAY;
  return nullptr;
}
TRACED void thread_exit() {
  pthread_t thread;
  void* result = nullptr;
  pthread_create(&thread, nullptr, quitter, nullptr);
  pthread_join(thread, &result);
  CHECK(result == &cleanups && cleanups == 1);
}

volatile bool is_stuck = false;
TRACED void stuck() {
  for (is_stuck = true; one;) pause();
}
TRACED void* waiter(void*) {
  branch(), stuck();
  STAY;
  return nullptr;
}
TRACED void hang() {
  pthread_t thread;
  pthread_create(&thread, nullptr, waiter, nullptr);
  while (!is_stuck) usleep(1000);
  many(), die();
  STAY;
}

// Counts the frames that are in the C library, below main.
TRACED int library_frames() {
  void* frames[64];
  int count = 0;
  for (int at = backtrace(frames, 64) - 1; at >= 0; --at) {
    Dl_info place;
    count += dladdr(frames[at], &place) != 0 && std::strstr(place.dli_fname, "libc.so") != nullptr;
  }
  return count;
}
TRACED void unwind() {
  std::printf("%d\n", library_frames());
  STAY;
}

ucontext_t scheduler, fiber;
TRACED void yield() {
  swapcontext(&fiber, &scheduler);
  STAY;
}
TRACED void fiber_body() { yield(), leaf(), yield(), ++cleanups; }
TRACED void resume() {
  swapcontext(&scheduler, &fiber);
  STAY;
}
TRACED void run_fiber(char* stack) {
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = stack, .ss_size = 1 << 16};
  fiber.uc_link = &scheduler;
  makecontext(&fiber, fiber_body, 0);
  resume(), resume(), resume();
  STAY;
}
char* high_stack;  // In main's frame, and so above every traced call.
TRACED void fibers() {
  static char low_stack[1 << 16];
  run_fiber(low_stack), run_fiber(high_stack);
  CHECK(cleanups == 2);
}

volatile int signals = 0;
TRACED void in_handler() { __atomic_fetch_add(&signals, 1, __ATOMIC_RELAXED); }
TRACED void handler(int) {
  in_handler();
  STAY;
}
TRACED void jumping_handler(int) { in_handler(), siglongjmp(target, 1); }
UNTRACED void handle(int number, void (*function)(int), int flags) {
  struct sigaction action{};
  action.sa_handler = function;
  action.sa_flags = flags;
  sigaction(number, &action, nullptr);
}
UNTRACED void set_timer(int microseconds) {
  const itimerval timer{{0, microseconds}, {0, microseconds}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}
TRACED void other_stack() {
  const stack_t stack{.ss_sp = high_stack, .ss_size = 1 << 16};
  sigaltstack(&stack, nullptr);
  handle(SIGUSR1, handler, SA_ONSTACK);
  raise(SIGUSR1), leaf();
  STAY;
}
TRACED void timeouts() {
  handle(SIGALRM, jumping_handler, 0);
  if (sigsetjmp(target, 1) == 0) set_timer(200);
  while (signals < 100) branch();
  set_timer(0), die();
  STAY;
}

// Its frame is larger than a signal's, and GCC frees it before jumping to the exit hook.
TRACED void large() {
  [[maybe_unused]] volatile char frame[8192];
  frame[one] = 0;
}

int branches = 0;
TRACED void* worker(void* seed) {
  auto state = static_cast<unsigned>(reinterpret_cast<std::size_t>(seed));
  for (int left = 500 + rand_r(&state) % 4000; left > 0; --left) {
    branch(), large();
    __atomic_fetch_add(&branches, 1, __ATOMIC_RELAXED);
    if (rand_r(&state) % 512 == 0) sched_yield();
  }
  return nullptr;
}
// Threads come and go under a storm of signals. Those that start or end have signals blocked.
UNTRACED void* start_worker(void* seed) {
  sigset_t alarm;
  sigemptyset(&alarm), sigaddset(&alarm, SIGALRM);
  pthread_sigmask(SIG_UNBLOCK, &alarm, nullptr);
  worker(seed);
  pthread_sigmask(SIG_BLOCK, &alarm, nullptr);
  return nullptr;
}
TRACED void storm() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  handle(SIGALRM, handler, SA_RESTART);
  set_timer(100);
  for (std::size_t seed = 1; seed <= 24;) {
    pthread_t threads[4];
    for (pthread_t& thread : threads)
      pthread_create(&thread, nullptr, start_worker, reinterpret_cast<void*>(seed++));
    for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  }
  std::printf("%d %d\n", branches, signals);
}

TRACED void signalled() {
  branch(), raise(SIGUSR2);
  while (access("trace-window", F_OK) != 0) usleep(1000);
  STAY;
}

extern "C" void __cyg_profile_func_enter(void*, void*);
extern "C" void __cyg_profile_func_exit(void*, void*);
// Stands in for a program with more functions than a trace has codes.
UNTRACED void crowd() {
  static char functions[70'000][16];
  for (char* const function : functions) {
    __cyg_profile_func_enter(function, nullptr);
    __cyg_profile_func_exit(function, nullptr);
  }
}

TRACED void forks() {
  const pid_t child = fork();
  if (child == 0) branch(), die();
  waitpid(child, nullptr, 0);
  std::printf("%d", child);
  leaf();
  STAY;
}

TRACED void plugins() {
  for (char** path = arguments + 2; *path != nullptr; ++path) {
    void* const library = dlopen(*path, RTLD_NOW);
    CHECK(library != nullptr);
    void* const run = dlsym(library, "run_plugin");
    std::printf("%p ", run);
    reinterpret_cast<void (*)()>(run)();
    CHECK(dlclose(library) == 0);
  }
}

struct Pair {
  long first, second;
};
TRACED Pair integers(long a, long b, long c, long d, long e, long f, long g) {
  return {a + 2 * b + 3 * c, d + 2 * e + 3 * f + 4 * g};
}
TRACED double doubles(double a, double b, double c, double d, double e, double f, double g,
                      double h) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}
TRACED long double extended(long double value) { return 2 * value; }
#ifdef __x86_64__
TRACED [[gnu::target("avx")]] __m256d vectors(__m256d a, __m256d b) { return a + b; }
TRACED [[gnu::target("avx")]] void check_vectors(double n) {
  const __m256d sum = vectors(__m256d{n, 1, 2, n}, __m256d{1, n, n, 3});
  CHECK(sum[0] == n + 1 && sum[1] == n + 1 && sum[2] == n + 2 && sum[3] == n + 3);
}
#endif
// Pages fill at each kind of event in turn, so each takes the slow path.
TRACED void registers() {
  std::feclearexcept(FE_ALL_EXCEPT);
  errno = EDOM;
  for (long n = one; n < 20'000; ++n) {
    const Pair pair = integers(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6);
    CHECK(pair.first == 6 * n + 8 && pair.second == 10 * n + 50);
    CHECK(doubles(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7) == 36 * n + 168);
    CHECK(extended(n) == 2 * n);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx")) check_vectors(n);
#endif
    if (n % 7 == 0) leaf();
  }
  STAY;
  CHECK(errno == EDOM && std::fetestexcept(FE_ALL_EXCEPT) == 0);
  itimerval timer;
  CHECK(getitimer(ITIMER_PROF, &timer) == 0 && timer.it_interval.tv_usec == 0);
}

#define SCENE(name) \
  if (std::strcmp(argv[1], #name) == 0) return name(), 0

UNTRACED int main(int /*count*/, char** argv) {
  char stack[1 << 17];
  high_stack = stack;
  arguments = argv;
  SCENE(nest);
  SCENE(many);
  SCENE(pauses);
  SCENE(deep);
  SCENE(tail);
  SCENE(exceptions);
  SCENE(jumps);
  SCENE(unseen_jumps);
  SCENE(thread_exit);
  SCENE(hang);
  SCENE(unwind);
  SCENE(fibers);
  SCENE(other_stack);
  SCENE(timeouts);
  SCENE(storm);
  SCENE(signalled);
  SCENE(crowd);
  SCENE(forks);
  SCENE(plugins);
  SCENE(registers);
  return 2;
}
// NOLINTEND
