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
  void update(std::uint32_t thread, const Page& page, Role role, std::uint32_t code,
              std::span<const std::byte> payload) noexcept;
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
  static bool is_name_due(Owner& owner, std::uint64_t ticks) noexcept;

  Storage& storage_;
  Tables& tables_;
  std::mutex& mutex_;
  Reservation owners_{kMaxThreads * sizeof(Owner)};
};

}  // namespace tare::compact
