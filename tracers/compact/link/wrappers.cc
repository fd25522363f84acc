// A process that calls _exit(0), exec or daemon() leaves the same file behind as one that is
// killed, unless the tracer is told first. Nor can it see that a thread has a new name. So
// tare::compact is linked with --wrap for each of these functions: the program's calls of NAME come
// to __wrap_NAME, and __real_NAME is the C library's.
//
// The wrappers are weak, so a program may have its own. Nothing else refers to this file, so a
// program that is linked without those options still links, and simply has no wrappers.
#include <alloca.h>

#include <cstdarg>
#include <cstddef>
#include <cstdlib>

#include "tracers/compact/process_hooks.h"

namespace {

using Ending = tare::compact::Storage::Ending;
using Strings = char* const*;

void before_exit(int status) {
  tare::compact::save_pending_triggers();
  if (status == 0) tare::compact::close_traces(Ending::kCertain);
}

int quick_exit_status = -1;

// Registered at load time, so it runs after the program's own handlers, which may trace or crash.
[[gnu::constructor(101)]] void watch_quick_exit() {
  std::at_quick_exit([] { before_exit(quick_exit_status); });
}

// Closes the traces, and calls a function that returns to this process only if it has failed.
int attempt(auto function, auto... arguments) {
  tare::compact::save_pending_triggers();
  tare::compact::close_traces(Ending::kAttempted);
  const int result = function(arguments...);
  tare::compact::reopen_traces();
  return result;
}

// Gathers the arguments of an execl function, including the final null, and calls run(argv).
int with_argv(const char* first, va_list* rest, auto run) {
  va_list counted;
  va_copy(counted, *rest);
  std::size_t count = 1;
  for (const char* word = first; word != nullptr; word = va_arg(counted, const char*)) ++count;
  va_end(counted);
  auto** const argv = static_cast<char**>(alloca(count * sizeof(char*)));
  argv[0] = const_cast<char*>(first);
  for (std::size_t at = 1; at < count; ++at) argv[at] = va_arg(*rest, char*);
  return run(argv);
}

}  // namespace

#define TARE_WRAPPER [[gnu::weak, gnu::used]]

extern "C" {

[[noreturn]] void __real__exit(int);
[[noreturn]] void __real_quick_exit(int);
int __real_daemon(int, int);
int __real_execv(const char*, Strings);
int __real_execve(const char*, Strings, Strings);
int __real_execvp(const char*, Strings);
int __real_execvpe(const char*, Strings, Strings);
int __real_fexecve(int, Strings, Strings);
int __real_pthread_setname_np(pthread_t, const char*);

TARE_WRAPPER int __wrap_pthread_setname_np(pthread_t thread, const char* name) {
  const int error = __real_pthread_setname_np(thread, name);
  if (error == 0) tare::compact::rename_thread(thread, name);
  return error;
}

TARE_WRAPPER void __wrap__exit(int status) {
  before_exit(status);
  __real__exit(status);
}

TARE_WRAPPER void __wrap__Exit(int status) {
  before_exit(status);
  __real__exit(status);
}

TARE_WRAPPER void __wrap_quick_exit(int status) {
  quick_exit_status = status;
  __real_quick_exit(status);
}

// daemon() also returns in the new process, whose traces are new and open already.
TARE_WRAPPER int __wrap_daemon(int keep_folder, int keep_streams) {
  return attempt(__real_daemon, keep_folder, keep_streams);
}

TARE_WRAPPER int __wrap_execv(const char* path, Strings argv) {
  return attempt(__real_execv, path, argv);
}

TARE_WRAPPER int __wrap_execve(const char* path, Strings argv, Strings environment) {
  return attempt(__real_execve, path, argv, environment);
}

TARE_WRAPPER int __wrap_execvp(const char* file, Strings argv) {
  return attempt(__real_execvp, file, argv);
}

TARE_WRAPPER int __wrap_execvpe(const char* file, Strings argv, Strings environment) {
  return attempt(__real_execvpe, file, argv, environment);
}

TARE_WRAPPER int __wrap_fexecve(int fd, Strings argv, Strings environment) {
  return attempt(__real_fexecve, fd, argv, environment);
}

TARE_WRAPPER int __wrap_execl(const char* path, const char* first, ...) {
  va_list rest;
  va_start(rest, first);
  const int result =
      with_argv(first, &rest, [&](Strings argv) { return __wrap_execv(path, argv); });
  va_end(rest);
  return result;
}

TARE_WRAPPER int __wrap_execlp(const char* file, const char* first, ...) {
  va_list rest;
  va_start(rest, first);
  const int result =
      with_argv(first, &rest, [&](Strings argv) { return __wrap_execvp(file, argv); });
  va_end(rest);
  return result;
}

TARE_WRAPPER int __wrap_execle(const char* path, const char* first, ...) {
  va_list rest;
  va_start(rest, first);
  const int result = with_argv(
      first, &rest, [&](Strings argv) { return __wrap_execve(path, argv, va_arg(rest, Strings)); });
  va_end(rest);
  return result;
}

}  // extern "C"
