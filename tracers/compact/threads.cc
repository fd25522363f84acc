#include "tracers/compact/threads.h"

#include <pthread.h>
#include <unistd.h>

#include <system_error>

#include "tracers/compact/lanes.h"
#include "tracers/compact/rseq_stand_in.h"
#include "tracers/compact/shared_word.h"
#include "tracers/compact/system.h"

// Initial-exec storage is never allocated lazily, so a signal handler may be the first to touch it.
extern "C" {
[[gnu::used, gnu::tls_model("initial-exec")]] constinit thread_local tare::compact::ThreadState
    tare_compact_thread{.task = tare::compact::kThreadTask};
}

namespace tare::compact {
namespace {

static_assert(offsetof(Ticket, lanes_offset) == 8 && offsetof(ThreadState, task) == 16 &&
              offsetof(ThreadState, switches) == 20 && offsetof(ThreadState, next_record) == 24 &&
              offsetof(ThreadState, next_cpu_page) == 32 &&
              offsetof(ThreadState, next_cpu_commit) == 36);

[[gnu::tls_model("initial-exec")]] constinit thread_local TaskId own_thread_id = 0;

struct FreeLanes {
  // The lanes' next thread counts on from this, so that no old gate matches its stint.
  std::uint64_t last_stint;
  std::uint64_t offset;
};

// Guarded by process_mutex(), except that index_end is read without it.
pthread_key_t exit_key;
void (*on_thread_exit)(std::uint32_t index) = nullptr;
std::array<FreeLanes, kMaxThreads> free_lanes;
std::uint32_t free_count = 0;
std::uint32_t index_end = 1;

// Runs after the destructors of C++ thread-locals. Any later event attaches the thread again.
void detach_thread(void* /*unused*/) {
  const SignalSafeLock lock(process_mutex());
  Ticket& ticket = tare_compact_thread.ticket;
  if (ticket.lanes_offset != 0) {
    on_thread_exit(ticket.lanes_offset / sizeof(ThreadLanes));
    free_lanes[free_count++] = {ticket.stint, ticket.lanes_offset};
  }
  ticket.lanes_offset = 0;
  give_back_stand_in_cpu();
}

FreeLanes take_lanes() {
  if (free_count > 0) return free_lanes[--free_count];
  if (index_end == kMaxThreads) return {};
  store_release(index_end, index_end + 1);
  return {0, (index_end - 1) * sizeof(ThreadLanes)};
}

[[gnu::noinline]] void attach_new_thread() {
  const SignalSafeLock lock(process_mutex(), UnlessForkIsStuck{});
  if (!lock.held()) return;
  Ticket& ticket = tare_compact_thread.ticket;
  if (ticket.lanes_offset != 0) return;  // A signal handler was first.
  own_thread_id = static_cast<TaskId>(gettid());
  const FreeLanes lanes = take_lanes();
  ticket = {lanes.last_stint + 2, lanes.offset};
  if (lanes.offset != 0) take_stand_in_cpu(lanes.offset / sizeof(ThreadLanes) - 1);
  pthread_setspecific(exit_key, &exit_key);
}

}  // namespace

#ifndef TARE_X86_64
[[gnu::noinline]] Ticket current_ticket() noexcept {
  const Ticket& ticket = tare_compact_thread.ticket;
  const std::uint64_t lanes_offset = load_acquire(ticket.lanes_offset);
  return {load_relaxed(ticket.stint), lanes_offset};
}

[[gnu::noinline]] void set_task(TaskId task) noexcept {
  store_relaxed(tare_compact_thread.task, task);
  store_relaxed(tare_compact_thread.switches, tare_compact_thread.switches + 1);
  renew_stint();
}
#endif

[[gnu::noinline]] void renew_stint() noexcept {
  // One atomic step, or it could overwrite the stint that a signal handler set in attaching the
  // thread.
  __atomic_fetch_add(&tare_compact_thread.ticket.stint, 2, __ATOMIC_RELEASE);
}

[[gnu::noinline]] ThreadState attach_thread() noexcept {
  if (current_ticket().lanes_offset == 0) attach_new_thread();
  compiler_fence();
  const TaskId task = load_relaxed(tare_compact_thread.task);
  return {current_ticket(), task == kThreadTask ? own_thread_id : task};
}

[[gnu::noinline]] const ThreadState& own_thread_state() noexcept {
  asm volatile("");  // So that no caller keeps the result across a switch of fibers.
  return tare_compact_thread;
}

[[gnu::noinline]] TaskId attached_thread_id() noexcept { return own_thread_id; }

std::uint32_t thread_index_end() noexcept { return load_acquire(index_end); }

void prepare_threads(void (*on_exit)(std::uint32_t index)) {
  on_thread_exit = on_exit;
  if (const int error = pthread_key_create(&exit_key, detach_thread); error != 0) {
    throw std::system_error(error, std::generic_category(), "pthread_key_create");
  }
}

void forget_threads_after_fork() noexcept {
  free_count = 0;
  index_end = 1;
  tare_compact_thread.ticket.lanes_offset = 0;
  forget_stand_in_cpus_after_fork();
}

}  // namespace tare::compact
