// Keeps what a hung program's trace needs most, however many pages have aged out: each live
// thread's name, open scopes and last event. They are in the module's storage, but outside its
// budget, so they survive a crash as the pages do.
//
// A thread keeps its own stack of open scopes (frames.h). Its last event costs it nothing: whoever
// takes its page away first copies that event.
//
// A task that is switched out may go on elsewhere and leave its scopes unseen, so its frames are
// dropped. The thread's own task cannot move, and keeps its frames.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <mutex>
#include <string_view>
#include <utility>

#include "tracers/compact/frames.h"
#include "tracers/compact/lanes.h"
#include "tracers/compact/storage.h"
#include "tracers/compact/threads.h"

namespace tare::compact {

// A thread is known by the index of its lanes.
class Notes {
 public:
  // Throws UsageError.
  Notes(Storage& storage, Tables& tables, std::mutex& mutex)
      : storage_(storage), tables_(tables), mutex_(mutex) {}

  // The thread calls this after each event that the slow path has written to `page`, while its
  // first lane is still busy.
  void update(std::uint32_t thread, const ThreadState& state, const Page& page, Role role,
              std::uint32_t code, std::span<const std::byte> payload) noexcept;
  // And this before it, if the page is new.
  void start_page(std::uint32_t thread, const Page& page) noexcept {
    store_relaxed(owner_of(thread).tick_offset, page.base_ticks - page.last_ticks[0]);
  }
  // The calling thread has entered or left a scope, and written no event. If the module is frozen,
  // its frames follow only at its next event, and until then show what was open at the freeze.
  void skip(Role role) noexcept;

  // Looks again at each live thread's name, and at whether it has switched tasks. It takes no lock.
  void refresh() noexcept;

  // The rest is called under the module's lock.
  void keep_last_event(std::uint32_t thread, const Page& page) noexcept;
  void rename(pthread_t handle, std::string_view name) noexcept;
  void note_exit(std::uint32_t thread) noexcept;
  void reset_after_fork() noexcept;

 private:
  // Scopes that were left, and then entered, with no event.
  struct Skipped {
    std::uint32_t returns;
    std::uint32_t entries;

    void apply_to(Note& note) noexcept;
  };

  // What no reader needs. Only the thread writes it, apart from name_due_ticks.
  struct Owner {
    bool is_known;  // Whether the rest describes the thread that has the lanes now.
    bool runs_own_task;
    std::uint32_t switches;  // ThreadState::switches, at its last event.
    std::uint32_t own_hidden;
    Skipped own_skipped;
    Skipped task_skipped;  // By the task of its last event, if that is not its own.
    std::uint64_t name_due_ticks;
    std::uint64_t tick_offset;  // That of the lane's page, which outlasts the thread.
    const ThreadState* state;
    pthread_t handle;
  };

  Owner& owner_of(std::uint32_t thread) const noexcept {
    return reinterpret_cast<Owner*>(owners_.data())[thread];
  }
  // Null unless the thread is live and has a note.
  Note* live_note(std::uint32_t thread) const noexcept;
  void adopt(std::uint32_t thread, const ThreadState& state) noexcept;
  void check_task(std::uint32_t thread, const Note& note) noexcept;
  static void switch_task(Owner& owner, Note& note, const ThreadState& state) noexcept;
  static void read_own_name(Note& note) noexcept;
  static bool is_name_due(Owner& owner, std::uint64_t ticks) noexcept;

  Storage& storage_;
  Tables& tables_;
  std::mutex& mutex_;
  Reservation owners_{kMaxThreads * sizeof(Owner)};
};

// The rest is inline, as a task's first event after each switch runs it.

inline void Notes::Skipped::apply_to(Note& note) noexcept {
  for (; returns > 0; --returns) pop_frame(note);
  note.hidden += std::exchange(entries, 0);
}

inline bool Notes::is_name_due(Owner& owner, std::uint64_t ticks) noexcept {
  // Reading a name takes a system call, so it is done at most once in about this long.
  constexpr std::uint64_t kNameTicks = 1ULL << 28;
  if (ticks < load_relaxed(owner.name_due_ticks)) [[likely]]
    return false;
  store_relaxed(owner.name_due_ticks, ticks + kNameTicks);
  return true;
}

inline void Notes::switch_task(Owner& owner, Note& note, const ThreadState& state) noexcept {
  if (!owner.runs_own_task) {
    store_relaxed(note.top, note.floor);
    note.floor = sizeof(NoteHeader);
    note.hidden = owner.own_hidden;
  }
  owner.task_skipped = {};
  owner.own_skipped.apply_to(note);
  owner.own_hidden = note.hidden;
  store_relaxed(owner.switches, state.switches);
  owner.runs_own_task = state.task == kThreadTask;
  note.hidden = owner.runs_own_task ? owner.own_hidden : 0;
  note.floor = owner.runs_own_task ? sizeof(NoteHeader) : note.top;
  store_relaxed(note.task, owner.runs_own_task ? note.thread_id : state.task);
}

[[gnu::always_inline]] inline void Notes::update(std::uint32_t thread, const ThreadState& state,
                                                 const Page& page, Role role, std::uint32_t code,
                                                 std::span<const std::byte> payload) noexcept {
  Owner& owner = owner_of(thread);
  if (!owner.is_known) [[unlikely]]
    adopt(thread, state);
  const ThreadLane& lane = tables_.threads[thread][0];
  if (lane.note == nullptr) return;
  Note& note = *lane.note;
  note.tick_offset = owner.tick_offset;
  if (owner.switches != state.switches) switch_task(owner, note, state);
  (owner.runs_own_task ? owner.own_skipped : owner.task_skipped).apply_to(note);
  if (role == Role::kEntry) push_frame(note, page, code, payload);
  if (role == Role::kReturn) pop_frame(note);
  if (is_name_due(owner, page.last_ticks[0] + note.tick_offset)) read_own_name(note);
}

}  // namespace tare::compact
