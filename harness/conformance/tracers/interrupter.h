// Stops a thread at chosen points in the middle of an event, and calls a function there from a
// signal handler. So each race happens on every run.
//
// On x86-64 the points are the event's instructions, which the trap flag steps through. Stepping
// ends where the tracer blocks signals, makes a thread, or has an rseq sequence restarted for the
// second time. Elsewhere, under valgrind and the sanitizers, and if TARE_PORTABLE is in the
// environment, there is one point: the fault when the tracer reads the part of the event's string
// that lies on a protected page.
#pragma once

#include <span>
#include <vector>

#include "harness/conformance/tracers/oracle.h"

namespace tare::conformance::tracers {

// A buffer for a long mark, whose second half is on a page of its own.
class StraddlingText {
 public:
  StraddlingText();
  StraddlingText(const StraddlingText&) = delete;
  ~StraddlingText();

  Stream::TextBuffer& buffer() noexcept;
  // While the second page is closed, reading it raises SIGSEGV.
  void set_closed(bool closed) noexcept;

 private:
  std::size_t page_bytes_;
  char* pages_;
};

// A process uses one at a time.
class Interrupter {
 public:
  using Points = std::vector<std::uint32_t>;

  static constexpr std::uint32_t kCountingMarks = 3;

  // Emits kCountingMarks of the stream's marks, which must be long, to learn the points of a usual
  // event.
  Interrupter(AnyWriter& writer, Stream& stream);

  // Up to `most` points, evenly spread from one that the seed picks.
  Points points(std::uint32_t most) const;

  // Emits the stream's next mark, and calls `act` at each of `points`, which must be in rising
  // order.
  void emit(std::span<const std::uint32_t> points, FunctionRef<void()> act);
  // Emits a mark for each of points(most), and calls `act` at that point alone.
  void emit_at_each(std::uint32_t most, FunctionRef<void()> act, FunctionRef<void()> after_event);

  // For the slow paths, where a tracer takes a page or a lock. Emits a new thread's first mark, for
  // task 3 or the same CPU, and calls `act` at every `stride`-th instruction that a usual event
  // doesn't run.
  void emit_first_of_thread(AnyTracer& tracer, Oracle& oracle, std::uint32_t stride,
                            FunctionRef<void(AnyWriter&)> act);

 private:
  // Emits a mark, and calls `at_point` with the address at each point until it returns false.
  void step_through(AnyWriter& writer, Stream& stream, FunctionRef<bool(std::uintptr_t)> at_point);

  AnyWriter& writer_;
  Stream& stream_;
  const bool uses_trap_flag_;
  StraddlingText text_;
  std::vector<std::uintptr_t> usual_;  // The address at each point of a usual mark.
};

}  // namespace tare::conformance::tracers
