// Runs that are long enough for a small counter to wrap.
//
// A fault at a wrap may affect only one event, and shows only in a read that covers both that
// event's place and an older event. So if the budget can't hold the whole run, the trace is read
// often enough for each read to overlap the one before. Each check uses one kind of event, so that
// a wrap can't fall on another kind.
#include <algorithm>

#include "harness/conformance/check.h"
#include "harness/conformance/tracers/checks.h"
#include "harness/conformance/tracers/cpus.h"
#include "harness/conformance/tracers/oracle.h"
#include "harness/conformance/wraparound.h"
#include "runtime/base/units.h"

namespace tare::conformance::tracers {
namespace {

// Counted in events.
struct RunLength {
  std::uint64_t first = kPast16Bits;  // Before the first read.
  std::uint64_t goal = kPast16Bits;   // To be covered by reads that overlap.
  std::uint64_t least = UINT64_MAX;   // The total to emit before the time limit may end the run.
};

// `step` emits the stream's next event.
void run_past_wrap(const Tested& plugin, AnyTracer& tracer, const Oracle& oracle,
                   const Stream& stream, const RunLength& length, FunctionRef<void()> step) {
  const WrapLimit limit;
  bool goes_on = true;
  // Returns how many events are readable.
  const auto emit_and_read = [&](std::uint64_t count) {
    for (; count > 0 && goes_on; --count) {
      step();
      const std::uint64_t emitted = stream.emitted;
      const bool is_time_to_ask = emitted >= length.least && (count == 1 || emitted % 256 == 0);
      goes_on = !is_time_to_ask || limit.lasts();
    }
    const Readout readout = oracle.read(tracer);
    require(!readout.marks.empty(), "none of {} events came back", stream.emitted.load());
    oracle.require_gaps_lost(readout);
    oracle.require_accounted(readout);
    readout.require_rising_times();
    require(!plugin.declared.keeps_newest || readout.totals.lost_events == 0,
            "it promises keeps_newest, but refused {} of one thread's {} events",
            readout.totals.lost_events, stream.emitted.load());
    return std::uint64_t{readout.marks.size()};
  };

  std::uint64_t kept = emit_and_read(length.first);
  std::uint64_t covered = kept;
  while (covered < length.goal && goes_on) {
    const std::uint64_t before = stream.emitted;
    kept = std::min(kept, emit_and_read(std::min(kept * 2 / 3 + 1, length.goal - covered)));
    covered += stream.emitted - before;
  }
  WrapLimit::observe_progress(covered, length.goal, "events");
}

// For a stream that one writer emits, on a thread that stays on one CPU.
void run_one_writer(const Tested& plugin, std::uint64_t budget_bytes, const Oracle& oracle,
                    Stream& stream, const RunLength& length = {}) {
  const auto tracer = plugin.start(budget_bytes, {});
  pin_to(cpu_at(0));
  const auto writer = attach_as(*tracer, 1);
  run_past_wrap(plugin, *tracer, oracle, stream, length, [&] {
    if (stream.context_id == kNewTasks) writer->switch_task(task_of_mark(stream.emitted));
    stream.emit(*writer);
  });
}

}  // namespace

void task_events_past_wrap(const Tested& plugin) {
  Oracle oracle;
  run_one_writer(plugin, many_threads_budget(), oracle, oracle.for_task(1));
}

void cpu_events_past_wrap(const Tested& plugin) {
  Oracle oracle;
  run_one_writer(plugin, many_threads_budget(), oracle, oracle.for_cpu(cpu_at(0)));
}

void tasks_past_wrap(const Tested& plugin) {
  Oracle oracle;
  run_one_writer(plugin, many_threads_budget(), oracle, oracle.for_task(kNewTasks));
}

void writers_past_wrap(const Tested& plugin) {
  const auto tracer = plugin.start(2 * many_threads_budget(), {});
  pin_to(cpu_at(0));
  Oracle oracle;
  Stream& stream = oracle.for_task(1);
  run_past_wrap(plugin, *tracer, oracle, stream, {.least = kPast8Bits},
                [&] { stream.emit(*attach_as(*tracer, 1)); });
}

void pages_past_wrap(const Tested& plugin) {
  constexpr std::uint64_t kPageBytes = 4 * kKiB;
  // By the first read, more events have aged out or been lost than 16 bits can count.
  const std::uint64_t first = kPast16Bits + marks_to_fill(tight_budget(), 1);
  const RunLength length{.first = first,
                         .goal = std::max(marks_to_fill(kPageBytes, kPast16Bits),
                                          marks_to_fill(tight_budget(), kPast8Bits)),
                         .least = first + marks_to_fill(kPageBytes, kPast8Bits)};
  Oracle oracle;
  run_one_writer(plugin, tight_budget(), oracle, oracle.for_task(1, MarkSize::kLong), length);
}

}  // namespace tare::conformance::tracers
