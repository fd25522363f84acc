#include "tracers/compact/threads.h"

#include <pthread.h>
#include <unistd.h>

#include <system_error>

#include "tracers/compact/lanes.h"
#include "tracers/compact/shared_word.h"
#include "tracers/compact/system.h"

// Initial-exec storage is never allocated lazily, so a signal handler may be the first to touch it.
extern "C" {
[[gnu::used,
  gnu::tls_model("initial-exec")]] constinit thread_local std::uint64_t tare_compact_ticket =
    std::uint64_t{tare::compact::kThreadTask} << 32;
}

namespace tare::compact {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local TaskId own_thread_id = kThreadTask;

// Guarded by process_mutex(), except that index_end is read without it.
pthread_key_t exit_key;
std::array<std::uint16_t, kMaxThreads> free_indexes;
std::uint32_t free_index_count = 0;
std::uint32_t index_end = 1;

void set_ticket(TaskId task, std::uint32_t offset) {
  store_relaxed(tare_compact_ticket, std::uint64_t{task} << 32 | offset);
}

// Runs after the destructors of C++ thread-locals. An event later still attaches the thread again.
void detach_thread(void* /*unused*/) {
  const SignalSafeLock lock(process_mutex());
  const std::uint64_t ticket = load_relaxed(tare_compact_ticket);
  if (lanes_offset_of(ticket) == 0) return;
  free_indexes[free_index_count++] = lanes_offset_of(ticket) / sizeof(ThreadLanes);
  set_ticket(task_of(ticket), 0);
}

std::uint32_t take_thread_index() {
  if (free_index_count > 0) return free_indexes[--free_index_count];
  if (index_end == kMaxThreads) return 0;
  store_release(index_end, index_end + 1);
  return index_end - 1;
}

}  // namespace

#ifndef TARE_X86_64
[[gnu::noinline]] std::uint64_t current_ticket() noexcept {
  compiler_fence();
  return load_relaxed(tare_compact_ticket);
}

[[gnu::noinline]] void set_task(TaskId task) noexcept {
  set_ticket(task, lanes_offset_of(current_ticket()));
}
#endif

std::uint64_t attach_thread() noexcept {
  if (lanes_offset_of(load_relaxed(tare_compact_ticket)) == 0) {
    const SignalSafeLock lock(process_mutex());
    const std::uint64_t ticket = load_relaxed(tare_compact_ticket);  // A handler may have attached.
    if (lanes_offset_of(ticket) == 0) {
      own_thread_id = static_cast<TaskId>(gettid());
      set_ticket(task_of(ticket), take_thread_index() * sizeof(ThreadLanes));
      pthread_setspecific(exit_key, &exit_key);
    }
  }
  if (task_of(load_relaxed(tare_compact_ticket)) == kThreadTask) set_task(own_thread_id);
  return load_relaxed(tare_compact_ticket);
}

std::uint32_t thread_index_end() noexcept { return load_acquire(index_end); }

void prepare_threads() {
  if (const int error = pthread_key_create(&exit_key, detach_thread); error != 0) {
    throw std::system_error(error, std::generic_category(), "pthread_key_create");
  }
}

void forget_threads_after_fork() noexcept {
  free_index_count = 0;
  index_end = 1;
  const TaskId task = task_of(tare_compact_ticket);
  set_ticket(task == own_thread_id ? kThreadTask : task, 0);
}

}  // namespace tare::compact
