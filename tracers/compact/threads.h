// Which thread is running, and which task is on it.
//
// A thread gets its lanes at its first event. When it exits, they pass to a later thread, which
// carries on in the same pages. A thread without lanes has the offset 0. That lane is always busy,
// and so sends the thread's events down the slow path.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/base/cpu.h"
#include "runtime/base/task_id.h"

namespace tare::compact {

// A thread's task until it calls set_task(). It stands for the thread's own ID, from gettid().
inline constexpr TaskId kThreadTask = ~TaskId{0};

struct Ticket {
  // Identifies one stay of a task on this thread. It is even, and changes at each set_task(), even
  // for the task that ran here last: that task may have run elsewhere meanwhile, so its next event
  // must be given a later time.
  std::uint64_t stint;
  std::uint64_t lanes_offset;  // The byte offset of its lanes in Tables::threads.
};

struct ThreadState {
  Ticket ticket;
  TaskId task;
  std::uint32_t switches;  // How often it has called set_task().
  // Guesses at where its next records will go: see guess_record() and rseq_emit().
  std::byte* next_record;
  std::uint32_t next_cpu_page;
  std::uint32_t next_cpu_commit;
};

// A compiler may keep a thread-local's address across a call, during which a fiber can move to
// another thread. So these functions compute the address afresh each time.
//
// The offset is loaded before the stint. A signal handler may attach the thread between the two
// loads. In the other order, the old stint, 0, would then match the gate of the new, unused lane.
#ifdef TARE_X86_64
[[gnu::always_inline]] inline Ticket current_ticket() noexcept {
  Ticket ticket;
  asm volatile(
      "movq tare_compact_thread@gottpoff(%%rip), %0; movq %%fs:8(%0), %1; movq %%fs:(%0), %0"
      : "=r"(ticket.stint), "=r"(ticket.lanes_offset));
  return ticket;
}

// This thread's later events, in every module, are those of `task`. Not for signal handlers. The
// stint changes last, so that whatever event first sees it also sees the rest.
[[gnu::always_inline]] inline void set_task(TaskId task) noexcept {
  std::uint64_t offset = 0;
  asm volatile(
      "movq tare_compact_thread@gottpoff(%%rip), %0; movl %1, %%fs:16(%0); incl %%fs:20(%0);"
      "addq $2, %%fs:(%0)"
      : "=&r"(offset)
      : "r"(task)
      : "cc", "memory");
}

// Returns `record`, but from one load where that takes three in a row. A processor may make a
// program's later loads wait for the address of an earlier store, so this lets it go on sooner. The
// comparison is in assembly, or the compiler would see that the guess is not needed.
[[gnu::always_inline]] inline std::byte* guess_record(std::byte* record,
                                                      std::size_t size) noexcept {
  std::byte* guess = nullptr;
  std::uint64_t offset = 0;
  asm volatile("movq tare_compact_thread@gottpoff(%%rip), %1; movq %%fs:24(%1), %0"
               : "=r"(guess), "=r"(offset));
  bool is_wrong = false;
  asm("cmpq %1, %2" : "=@ccne"(is_wrong) : "r"(guess), "r"(record));
  if (is_wrong) [[unlikely]] {
    asm volatile("");  // Keeps this a branch.
    guess = record;
  }
  asm volatile("movq %1, %%fs:24(%0)" : : "r"(offset), "r"(guess + size));
  return guess;
}
#else
inline std::byte* guess_record(std::byte* record, std::size_t /*size*/) noexcept { return record; }
Ticket current_ticket() noexcept;
void set_task(TaskId task) noexcept;
#endif

// Gives this thread its lanes if it has none. Its offset stays 0 if there are too many threads.
ThreadState attach_thread() noexcept;

// This thread's own state, in which its task may be kThreadTask.
const ThreadState& own_thread_state() noexcept;

// What gettid() gave when this thread was attached.
TaskId attached_thread_id() noexcept;

// Sends this thread's next event down the slow path. A signal handler may call it.
void renew_stint() noexcept;

// One past the highest index of Tables::threads that has been given out.
std::uint32_t thread_index_end() noexcept;

// Called before the first attach_thread(). When a thread that has lanes exits, it calls `on_exit`
// with their index, under process_mutex().
void prepare_threads(void (*on_exit)(std::uint32_t index));
void forget_threads_after_fork() noexcept;

}  // namespace tare::compact
