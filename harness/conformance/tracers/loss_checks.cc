// Checks of which events are dropped when the budget is full, and of how the tracer counts them.
#include <latch>

#include "harness/conformance/check.h"
#include "harness/conformance/tracers/checks.h"
#include "harness/conformance/tracers/cpus.h"
#include "harness/conformance/tracers/oracle.h"
#include "harness/conformance/tracers/scripted_thread.h"
#include "runtime/base/clock.h"
#include "runtime/base/errors.h"
#include "runtime/base/random.h"

namespace tare::conformance::tracers {
namespace {

void observe_totals(const Readout& readout) {
  const auto aged_out = readout.totals.aged_out_events;
  observe(fmt::format("{} readable, {} aged out, {} lost", readout.marks.size(),
                      aged_out ? std::to_string(*aged_out) : "an unknown number",
                      readout.totals.lost_events));
}

constexpr std::uint32_t kCrowd = 96;

struct Crowding {
  std::uint64_t readable;
  TraceTotals totals;
};

// Each thread emits one event while all the others are attached.
Crowding emit_from_crowd(AnyTracer& tracer) {
  Oracle oracle;
  std::latch attached(kCrowd);
  std::latch emitted(kCrowd);
  std::array<std::thread, kCrowd> threads;
  for (std::uint32_t index = 0; index < kCrowd; ++index) {
    threads[index] = std::thread([&, &stream = oracle.for_task(1 + index)] {
      const auto writer = attach_as(tracer, stream.context_id);
      attached.arrive_and_wait();
      stream.emit(*writer);
      emitted.arrive_and_wait();
    });
  }
  for (std::thread& thread : threads) thread.join();
  const Readout readout = oracle.read(tracer);
  oracle.require_accounted(readout);
  observe_totals(readout);
  return {readout.marks.size(), readout.totals};
}

}  // namespace

void loss_is_counted(const Tested& plugin) {
  const auto tracer = plugin.start(tight_budget(), {});
  Oracle oracle;
  std::array<std::thread, 2> threads;
  for (std::uint32_t index = 0; index < threads.size(); ++index) {
    threads[index] = std::thread(
        [&tracer, cpu = cpu_at(index), &stream = oracle.for_task(1 + index, MarkSize::kLong)] {
          pin_to(cpu);
          stream.emit(*attach_as(*tracer, stream.context_id), marks_to_fill(tight_budget(), 3));
        });
  }
  for (std::thread& thread : threads) thread.join();
  const Readout readout = oracle.read(*tracer);
  require(!readout.marks.empty(), "no event came back");
  oracle.require_accounted(readout);
  oracle.require_gaps_lost(readout);
  observe_totals(readout);
}

void more_threads_than_room(const Tested& plugin) {
  std::unique_ptr<AnyTracer> tracer;
  try {
    tracer = plugin.start(kLeastBudgetBytes, {});
  } catch (const UsageError&) {
    tracer = plugin.start(tight_budget(), {});
  }
  const Crowding tight = emit_from_crowd(*tracer);
  require(tight.readable > 0, "no event came back");
  if (tight.totals.aged_out_events) return;

  // In the small budget, missing events may have aged out. With room for all, they must be reported
  // lost.
  tracer.reset();
  const Crowding roomy = emit_from_crowd(*plugin.start(many_threads_budget(), {}));
  require(roomy.readable + roomy.totals.lost_events == kCrowd,
          "{} threads emitted an event each with room to spare, but {} are readable and {} "
          "reported lost",
          kCrowd, roomy.readable, roomy.totals.lost_events);
}

void aged_out_is_exact(const Tested& plugin) {
  const auto tracer = plugin.start(tight_budget(), {});
  Oracle oracle;
  Random random(seed());
  const std::array streams{&oracle.for_task(1, MarkSize::kLong), &oracle.for_task(1),
                           &oracle.for_cpu(pin_to(cpu_at(0)), MarkSize::kLong)};
  const auto writer = attach_as(*tracer, 1);
  for (const double budgets : {0.01, 0.3, 0.3, 2.0}) {
    for (auto left = marks_to_fill(tight_budget(), budgets) + random.below(20); left > 0; --left) {
      for (Stream* stream : streams) stream->emit(*writer);
    }
    const Readout readout = oracle.read(*tracer);
    require(readout.totals.aged_out_events.has_value(), "read_back gives no aged_out_events");
    oracle.require_accounted(readout);
    oracle.require_gaps_lost(readout);
  }
}

void metadata_survives_wraps(const Tested& plugin) {
  const std::uint64_t start_ns = utc_ns();
  const auto tracer = plugin.start(tight_budget(), {});
  Oracle oracle;
  const std::array streams{&oracle.for_task(77, MarkSize::kLong), &oracle.for_task(77),
                           &oracle.for_cpu(pin_to(cpu_at(0)), MarkSize::kLong)};
  const auto writer = attach_as(*tracer, 77);  // The task is set only once, at the start.
  for (std::uint64_t left = marks_to_fill(tight_budget(), 10); left > 0; --left) {
    for (Stream* stream : streams) stream->emit(*writer);
  }
  const std::uint64_t end_ns = utc_ns();
  const Readout readout = oracle.read(*tracer);
  require(!readout.marks.empty(), "no event came back");
  const std::uint64_t slack_ns = kNsPerSecond + plugin.declared.clock_resolution_ns;
  for (const Mark& mark : readout.marks) {
    require(mark.utc_ns + slack_ns >= start_ns && mark.utc_ns <= end_ns + slack_ns,
            "an event emitted between {} and {} came back with the time {}", start_ns, end_ns,
            mark.utc_ns);
  }
}

void newest_survive(const Tested& plugin) {
  const auto tracer = plugin.start(tight_budget(), {});
  Oracle oracle;
  Random random(seed());
  const std::array streams{&oracle.for_task(1, MarkSize::kLong),
                           &oracle.for_cpu(pin_to(cpu_at(0)), MarkSize::kLong)};
  {
    // A tracer may pass this thread's buffer, from another CPU, on to the next thread.
    ScriptedThread earlier(cpu_at(1), *tracer, 2);
    earlier.run([&] { oracle.for_task(2).emit(earlier.writer()); });
  }
  const auto writer = attach_as(*tracer, 1);
  // A quarter of one CPU's share, at 512 bytes each.
  const std::uint64_t least = tight_budget() / machine_cpus() / 4 / 512;
  for (Stream* stream : streams) {
    stream->emit(*writer, marks_to_fill(tight_budget(), 2) + random.below(1000));
    const Readout readout = oracle.read(*tracer);
    const std::vector<std::uint32_t>& kept = readout.of(*stream);
    const std::uint32_t emitted = stream->emitted;
    require(readout.totals.lost_events == 0, "{} of one thread's events were refused",
            readout.totals.lost_events);
    require(kept.size() >= least, "{} bytes kept only {} events of 200 bytes", tight_budget(),
            kept.size());
    require(kept.front() == emitted - kept.size(),
            "{} emitted events 0 to {}, and the {} that survive are not the newest: they lie from "
            "{} to {}",
            stream->name(), emitted - 1, kept.size(), kept.front(), kept.back());
  }
}

void oldest_go_first(const Tested& plugin) {
  const auto tracer = plugin.start(tight_budget(), {});
  Oracle oracle;
  ScriptedThread idle(cpu_at(1), *tracer, 2);
  const std::array old{&oracle.for_task(2), &oracle.for_cpu(cpu_at(1))};
  idle.run([&] {
    for (Stream* stream : old) stream->emit(idle.writer(), 10);
  });
  oracle.require_all(*tracer);

  pin_to(cpu_at(0));
  Stream& busy = oracle.for_task(1, MarkSize::kLong);
  const auto writer = attach_as(*tracer, 1);
  busy.emit(*writer, marks_to_fill(tight_budget(), 4));
  const Readout after = oracle.read(*tracer);
  require(!after.of(busy).empty(), "none of the busy thread's events came back");
  for (const Stream* stream : old) {
    require(after.of(*stream).empty() || after.of(busy).size() == busy.emitted,
            "{} old events of the idle {} survive, though {} newer ones of a busy thread are gone",
            after.of(*stream).size(), stream->name(), busy.emitted - after.of(busy).size());
  }
}

void one_thread_fills_budget(const Tested& plugin) {
  const std::uint64_t budget_bytes = 4 * tight_budget();
  const auto tracer = plugin.start(budget_bytes, {});
  Oracle oracle;
  ScriptedThread idle(cpu_at(1), *tracer, 2);
  Stream& little = oracle.for_task(2);
  idle.run([&] { little.emit(idle.writer()); });
  pin_to(cpu_at(0));
  const auto writer = attach_as(*tracer, 1);
  oracle.for_task(1, MarkSize::kLong).emit(*writer, marks_to_fill(budget_bytes, 1.5));
  const std::uint64_t occupied_bytes = oracle.read(*tracer).totals.occupied_bytes;
  require(occupied_bytes >= budget_bytes / 3 * 2,
          "one thread overfilled a budget of {} bytes, but events occupy only {}", budget_bytes,
          occupied_bytes);
  observe(fmt::format("{}% of the budget is occupied", 100 * occupied_bytes / budget_bytes));
}

}  // namespace tare::conformance::tracers
