#include "tracers/functions/slow_path.h"

#include <unistd.h>

#include <cstring>
#include <utility>

#include "tracers/compact/threads.h"
#include "tracers/functions/lifecycle.h"
#include "tracers/functions/tracer.h"

namespace tare::functions {
namespace {

using compact::Role;

// compact holds this lock when a thread is renamed or the process ends, and may then call the
// program's copy of a template. Recording that call could need the lock again.
bool holds_tracers_lock() {
  const int owner = compact::load_relaxed(compact::process_mutex().native_handle()->__data.__owner);
  return owner != 0 && owner == gettid();
}

// Null until the thread has lanes.
compact::ThreadLane* first_lane() {
  const std::size_t thread = compact::current_ticket().lanes_offset / sizeof(compact::ThreadLanes);
  return thread != 0 ? tracer->tables().threads[thread].data() : nullptr;
}

// Comes before each change to the trace. `top` is the last call whose entry has been recorded.
void catch_up(Call* top) {
  if (std::exchange(own_calls.is_inherited, false)) {
    for (const Call* call = own_calls.bottom + 1; call <= top; ++call) {
      if (call->sp != 0) tracer->record(Role::kEntry, call->code);
    }
  }
  const compact::ThreadLane* const lane = first_lane();
  if (lane == nullptr || compact::load_relaxed(lane->gate) != compact::kBusyGate) {
    own_calls.interrupted = nullptr;
  } else if (own_calls.interrupted == nullptr) {
    own_calls.interrupted = top;
  }
}

void pop_through(const Call* first) {
  catch_up(own_calls.top);
  while (own_calls.top >= first) {
    Call* const call = own_calls.top;
    // A signal handler has jumped out of this call's hook, which will never free the lane.
    if (call == own_calls.interrupted) {
      compact::store_release(first_lane()->gate, 0);
      own_calls.interrupted = nullptr;
    }
    if (call->sp != 0 && !holds_tracers_lock()) tracer->record(Role::kReturn, call->code);
    own_calls.pop(call);
  }
}

// A signal handler that jumps out of a hook leaves it unknown whether the hook's event was
// recorded. So the thread's note may now be a frame out. The frames of the open calls are still in
// it.
void align_note() {
  compact::ThreadLane* const lane = first_lane();
  if (lane == nullptr || lane->note == nullptr ||
      compact::load_relaxed(lane->gate) == compact::kBusyGate ||
      compact::own_thread_state().switches != 0) {
    return;
  }
  constexpr std::size_t kRoom =
      (compact::kNoteBytes - sizeof(compact::NoteHeader)) / sizeof(compact::Frame);
  const std::size_t depth = own_calls.top - own_calls.bottom;
  const std::size_t shown = std::min(depth, kRoom);
  lane->note->hidden = depth - shown;
  compact::store_release(lane->note->top,
                         sizeof(compact::NoteHeader) + shown * sizeof(compact::Frame));
}

// Whether `sp` is on another stack than `first`, which is then only suspended.
bool is_on_other_stack(std::uintptr_t sp, const Call* first) {
  const bool is_within_caller = first[-1].sp >= sp;
  if (!is_within_caller && sp - first->sp > kStackGapBytes) return true;
  stack_t handlers{};
  return sigaltstack(nullptr, &handlers) == 0 && (handlers.ss_flags & SS_ONSTACK) != 0 &&
         first->sp - reinterpret_cast<std::uintptr_t>(handlers.ss_sp) >= handlers.ss_size;
}

// In a nested function of GNU C, GCC pushes r10 around the call of __fentry__. That hides the
// return address.
bool pops_static_chain(std::uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* const code = reinterpret_cast<const unsigned char*>(address);
  return code[0] == 0x41 && code[1] == 0x5a;
}

std::uint32_t look_up(const Call& next) {
  const std::uint32_t known = function_map.find(next.function);
  if (known != kUnknown) return known;
  const bool is_fentry = next.hook_address == 0;
  if (!is_fentry || !(has_shadow_stack() || pops_static_chain(next.function))) {
    return tracer->look_up(next.function);
  }
  tracer->remember(next.function, kLeftOut);
  return kLeftOut;
}

}  // namespace

std::uint32_t prepare_entry(const Call& next) {
  if (own_calls.in_tracer) return kLeftOut;
  if (own_calls.limit != nullptr && own_calls.top == own_calls.limit &&
      next.sp < own_calls.top->sp) {
    return kLeftOut;
  }
  InTracer scope;
  if (holds_tracers_lock()) return kLeftOut;
  if (own_calls.bottom == nullptr && !attach_thread(scope)) {
    scope.stay();
    return kLeftOut;
  }
  if (const Call* const first = first_ended(own_calls.top, next)) {
    if (!is_on_other_stack(next.sp, first)) {
      pop_through(first);
      align_note();
    } else if (own_calls.other_stack == nullptr || own_calls.other_stack > own_calls.top) {
      own_calls.other_stack = own_calls.top + 1;
    }
  }
  return own_calls.top < own_calls.bottom + kMostOpenCalls ? look_up(next) : kLeftOut;
}

void note_reported_return(const Call& call) {
  if (own_calls.in_tracer) return;
  const InTracer scope;
  tracer->remember(call.function, call.code + kReportsReturns);
}

void record_entry() {
  if (own_calls.in_tracer) return;
  const InTracer scope;
  if (holds_tracers_lock()) return own_calls.pop(own_calls.top);
  catch_up(own_calls.top - 1);
  tracer->record(Role::kEntry, own_calls.top->code);
}

void end_calls(Call* first) {
  if (own_calls.limit == nullptr || first > own_calls.top) return;
  const InTracer scope;
  pop_through(first);
}

void end_calls_below(std::uintptr_t sp) {
  if (own_calls.limit == nullptr) return;
  Call* last_kept = own_calls.top;
  // Only a jump to another stack can go down.
  if (sp < reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) &&
      own_calls.other_stack != nullptr && own_calls.other_stack <= last_kept) {
    last_kept = own_calls.other_stack - 1;
  }
  while (last_kept != own_calls.bottom && last_kept->sp < sp) {
    const std::uintptr_t ended_sp = last_kept->sp;
    --last_kept;
    // The jump stays on a stack that lies above its caller's.
    if (last_kept->sp != 0 && last_kept->sp + kStackGapBytes < ended_sp) break;
  }
  if (last_kept == own_calls.top) return;
  const InTracer scope;
  pop_through(last_kept + 1);
  align_note();
}

}  // namespace tare::functions
