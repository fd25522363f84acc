// Which thread is running, and which task on it.
//
// Both are in one thread-local word, the ticket: task << 32 | the offset of the thread's lanes in
// Tables::threads. A thread gets its offset at its first event, and gives it back when it exits, to
// a later thread that carries on in the same pages. Until then the offset is 0, whose lane is
// always busy and so leads to the slow path.
#pragma once

#include <cstdint>

#include "runtime/base/cpu.h"
#include "runtime/base/task_id.h"

namespace tare::compact {

// Stands for the thread's own ID, as gettid() gives it, which is the task until set_task().
inline constexpr TaskId kThreadTask = ~TaskId{0};

// A compiler may keep a thread-local's address across a call, during which a fiber can move to
// another thread. So these find it afresh each time.
#ifdef TARE_X86_64
[[gnu::always_inline]] inline std::uint64_t current_ticket() noexcept {
  std::uint64_t ticket = 0;
  asm volatile("movq tare_compact_ticket@gottpoff(%%rip), %0; movq %%fs:(%0), %0" : "=r"(ticket));
  return ticket;
}

// This thread's later events, in every module, are those of `task`. Not for signal handlers.
[[gnu::always_inline]] inline void set_task(TaskId task) noexcept {
  std::uint64_t offset = 0;
  asm volatile("movq tare_compact_ticket@gottpoff(%%rip), %0; movl %1, %%fs:4(%0)"
               : "=&r"(offset)
               : "r"(task)
               : "memory");
}
#else
std::uint64_t current_ticket() noexcept;
void set_task(TaskId task) noexcept;
#endif

constexpr TaskId task_of(std::uint64_t ticket) noexcept { return ticket >> 32; }
constexpr std::uint32_t lanes_offset_of(std::uint64_t ticket) noexcept {
  return static_cast<std::uint32_t>(ticket);
}

// Completes this thread's ticket and returns it. Its offset stays 0 if there are too many threads.
std::uint64_t attach_thread() noexcept;

// One past the highest index of Tables::threads that has been given out.
std::uint32_t thread_index_end() noexcept;

// Called before the first attach_thread().
void prepare_threads();
void forget_threads_after_fork() noexcept;

}  // namespace tare::compact
