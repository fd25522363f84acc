#include "tracers/compact/notes.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <sys/syscall.h>
#include <algorithm>
#include <utility>

#include "tracers/compact/clocks.h"
#include "tracers/compact/paths.h"
#include "tracers/compact/record_walk.h"
#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

using ThreadName = std::array<char, sizeof(Note::name)>;

void set_name(Note& note, const ThreadName& name) {
  const auto words = std::bit_cast<decltype(Note::name)>(name);
  store_relaxed(note.name[0], words[0]);
  store_relaxed(note.name[1], words[1]);
}

// With bare system calls, since a thread can be cancelled in the C library's.
void read_name(Note& note) {
  const KeepErrno keep;
  const FileName folder = FileName("/proc/self/task").with("/", load_relaxed(note.thread_id));
  const long fd = syscall(SYS_openat, AT_FDCWD, folder.with("/comm").c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  ThreadName name{};
  if (const long size = syscall(SYS_read, fd, name.data(), name.size()); size > 0) {
    name[size - 1] = 0;  // A newline.
    set_name(note, name);
  }
  syscall(SYS_close, fd);
}

// The kernel does the load, because a thread that traced in its last moments may be gone, and its
// thread-locals with it.
bool has_switched(const ThreadState* state, std::uint32_t switches) {
  std::uint32_t now = 0;
  const iovec to{&now, sizeof now};
  const iovec from{const_cast<std::uint32_t*>(&state->switches), sizeof now};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) > 0 && now != switches;
}

}  // namespace

void Notes::read_own_name(Note& note) noexcept {
  const KeepErrno keep;
  if (ThreadName name{}; prctl(PR_GET_NAME, name.data()) == 0) set_name(note, name);
}

Note* Notes::live_note(std::uint32_t thread) const noexcept {
  Note* const note = load_acquire(tables_.threads[thread][0].note);
  return note != nullptr && load_acquire(note->live) != 0 ? note : nullptr;
}

[[gnu::noinline]] void Notes::adopt(std::uint32_t thread, const ThreadState& state) noexcept {
  const SignalSafeLock lock(mutex_, UnlessForkIsStuck{});
  if (!lock.held()) return;
  owner_of(thread) = {.is_known = true,
                      .runs_own_task = true,
                      .switches = state.switches - 1,
                      .tick_offset = owner_of(thread).tick_offset,
                      .state = &state,
                      .handle = pthread_self()};
  NoteGroup* const group = storage_.note_group(thread - 1);
  if (group == nullptr) return;
  Note& note = group->note(thread - 1);
  store_relaxed(group->short_last_page(thread - 1).commit, 0);
  store_relaxed(group->short_last_page(thread - 1).base_ticks, 0);
  note.top = note.floor = sizeof(NoteHeader);
  note.hidden = 0;
  note.lane = thread * kLanesPerThread;
  store_relaxed(note.thread_id, attached_thread_id());
  store_release(note.live, 1);
  store_release(note.magic, kNoteMagic);
  store_release(tables_.threads[thread][0].note, &note);
}

void Notes::skip(Role role) noexcept {
  if (role != Role::kEntry && role != Role::kReturn) return;
  const std::uint32_t thread = current_ticket().lanes_offset / sizeof(ThreadLanes);
  ThreadLane& lane = tables_.threads[thread][0];
  if (load_relaxed(lane.gate) == kBusyGate) return;  // A handler's scope, which has no frame.
  store_relaxed(lane.gate, kBusyGate);
  compiler_fence();
  Owner& owner = owner_of(thread);
  const ThreadState& state = own_thread_state();
  // If it has switched since its last event, the next will clear task_skipped with the frames.
  Skipped& skipped = state.task == kThreadTask ? owner.own_skipped : owner.task_skipped;
  if (role == Role::kEntry) {
    ++skipped.entries;
  } else if (skipped.entries > 0) {
    --skipped.entries;
  } else {
    ++skipped.returns;
  }
  const bool is_frozen = (load_relaxed(storage_.header().flags) & kFrozenFlag) != 0;
  if (!is_frozen && owner.is_known && lane.note != nullptr && owner.switches == state.switches) {
    skipped.apply_to(*lane.note);
  }
  store_release(lane.gate, 0);
}

void Notes::refresh() noexcept {
  for (std::uint32_t thread = 1; thread < thread_index_end(); ++thread) {
    Note* const note = live_note(thread);
    if (note == nullptr) continue;
    read_name(*note);
    check_task(thread, *note);
  }
}

// The mark is on the last event that was kept, so it stops counting once the thread writes again.
void Notes::check_task(std::uint32_t thread, const Note& note) noexcept {
  const Owner& owner = owner_of(thread);
  if (load_relaxed(note.top) == sizeof(NoteHeader) ||
      !has_switched(owner.state, load_relaxed(owner.switches)))
    return;
  NoteGroup& group = *storage_.note_group(thread - 1);
  Page& short_copy = group.short_last_page(thread - 1);
  const bool is_long = bytes_of(load_acquire(short_copy.commit)) > kShortLastPageBytes;
  store_relaxed(
      (is_long ? group.long_last_pages[(thread - 1) % NoteGroup::kThreads] : short_copy).task_left,
      1);
}

// Dumps copy this page as they do any other, so base_ticks is cleared first and set last.
void Notes::keep_last_event(std::uint32_t thread, const Page& page) noexcept {
  Note* const note = live_note(thread);
  if (note == nullptr || events_of(page.commit) == 0) return;
  Owner& owner = owner_of(thread);
  const Layout layout = storage_.header().layout;
  const auto [record, elapsed_ticks] = last_record(page, layout, tables_.shapes.data());
  const std::uint32_t commit = kOneEvent + sizeof(PageHeader) + record.size();
  NoteGroup& group = *storage_.note_group(thread - 1);
  Page& short_copy = group.short_last_page(thread - 1);
  const bool is_long = bytes_of(commit) > kShortLastPageBytes;
  Page& copy = is_long ? group.long_last_pages[(thread - 1) % NoteGroup::kThreads] : short_copy;
  store_relaxed(short_copy.base_ticks, 0);
  exchange_word(copy.base_ticks, 0);
  copy.magic = kLastPageMagic;
  copy.lane = page.lane;
  copy.sequence = page.sequence;
  copy.context_id = load_relaxed(note->task);
  store_relaxed(copy.task_left, 0);
  std::ranges::copy(record, copy.at(sizeof(PageHeader)));
  store_relaxed(copy.sealed_ticks, 1);
  store_relaxed(copy.commit, commit);
  store_release(copy.base_ticks,
                page.last_ticks[0] + load_relaxed(owner.tick_offset) - elapsed_ticks);
  store_release(short_copy.commit, commit);
  check_task(thread, *note);
  if (is_name_due(owner, read_moment().ticks)) read_name(*note);
}

void Notes::rename(pthread_t handle, std::string_view name) noexcept {
  ThreadName text{};
  name.copy(text.data(), text.size() - 1);
  for (std::uint32_t thread = 1; thread < thread_index_end(); ++thread) {
    if (pthread_equal(owner_of(thread).handle, handle) == 0) continue;
    if (Note* const note = live_note(thread)) set_name(*note, text);
  }
}

void Notes::note_exit(std::uint32_t thread) noexcept {
  owner_of(thread).is_known = false;
  Note* const note = live_note(thread);
  if (note == nullptr) return;
  read_own_name(*note);
  store_release(note->live, 0);
}

void Notes::reset_after_fork() noexcept { std::fill_n(&owner_of(0), thread_index_end(), Owner{}); }

}  // namespace tare::compact
