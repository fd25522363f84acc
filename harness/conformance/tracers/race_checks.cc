// Checks in which something else happens in the middle of an event.
#include <utility>

#include "harness/conformance/check.h"
#include "harness/conformance/tracers/checks.h"
#include "harness/conformance/tracers/cpus.h"
#include "harness/conformance/tracers/interrupter.h"
#include "harness/conformance/tracers/scripted_thread.h"

namespace tare::conformance::tracers {
namespace {

// What the interrupted thread emits: for task 1, and for its CPU.
std::array<Stream*, 2> interrupted_streams(Oracle& oracle, std::uint32_t cpu) {
  return {&oracle.for_task(1, MarkSize::kLong), &oracle.for_cpu(cpu, MarkSize::kLong)};
}

}  // namespace

void preemption_in_event(const Tested& plugin) {
  const auto tracer = plugin.start(roomy_budget(), {});
  const std::uint32_t cpu = pin_to(cpu_at(0));
  Oracle oracle;
  Stream& other_task = oracle.for_task(2);
  Stream& other_on_cpu = oracle.for_cpu(cpu);
  ScriptedThread other(cpu, *tracer, 2);
  const auto emit_both = [&] {
    other_task.emit(other.writer());
    other_on_cpu.emit(other.writer());
  };
  const auto preempt = [&] { other.run_until_blocked(emit_both); };
  const auto writer = attach_as(*tracer, 1);
  for (Stream* stream : interrupted_streams(oracle, cpu)) {
    Interrupter interrupter(*writer, *stream);
    stage("letting another thread emit all through an event of " + stream->name());
    interrupter.emit(interrupter.points(150), preempt);
    other.wait();
    interrupter.emit_at_each(1, preempt, [&] { other.wait(); });
    interrupter.emit_first_of_thread(*tracer, oracle, 16, [&](AnyWriter& /*own*/) { preempt(); });
    other.wait();
  }
  oracle.require_all(*tracer);
}

void migration_in_event(const Tested& plugin) {
  need_two_cpus();
  const auto tracer = plugin.start(roomy_budget(), {});
  Oracle oracle;
  std::uint32_t side = 0;
  pin_to(cpu_at(side));
  // These streams get an event after each move, which checks the order on the thread's new CPU too.
  const std::array<Stream*, 2> settled{&oracle.for_cpu(cpu_at(0)), &oracle.for_cpu(cpu_at(1))};
  const auto writer = attach_as(*tracer, 1);
  for (Stream* stream : interrupted_streams(oracle, kAnyCpu)) {
    Interrupter(*writer, *stream)
        .emit_at_each(3, [&] { pin_to(cpu_at(side ^= 1)); }, [&] { settled[side]->emit(*writer); });
  }
  for (const Mark& mark : oracle.require_all(*tracer).marks) {
    if (mark.stream->context != TraceContext::kCpu) continue;
    require(mark.context_id == cpu_at(0) || mark.context_id == cpu_at(1),
            "an event emitted while moving between CPUs {} and {} came back on CPU {}", cpu_at(0),
            cpu_at(1), mark.context_id);
  }
}

void stalled_writer(const Tested& plugin) {
  const auto tracer = plugin.start(tight_budget(), {});
  const std::uint32_t cpu = pin_to(cpu_at(0));
  Oracle oracle;
  ScriptedThread other(cpu, *tracer, 2);
  const auto writer = attach_as(*tracer, 1);
  for (Stream* stalled : interrupted_streams(oracle, cpu)) {
    Stream& flood = stalled->context == TraceContext::kTask ? oracle.for_task(2, MarkSize::kLong)
                                                            : oracle.for_cpu(cpu, MarkSize::kLong);
    const auto overfill = [&] { flood.emit(other.writer(), marks_to_fill(tight_budget(), 1.2)); };
    const auto read = [&] {
      other.wait();
      oracle.require_accounted(oracle.read(*tracer));
    };
    Interrupter(*writer, *stalled)
        .emit_at_each(3, [&] { other.run_until_blocked(overfill); }, read);
  }
}

void signal_in_event(const Tested& plugin) {
  const auto tracer = plugin.start(roomy_budget(), {});
  const std::uint32_t cpu = pin_to(cpu_at(0));
  Oracle oracle;
  Stream& handlers = oracle.for_cpu(cpu);
  const auto writer = attach_as(*tracer, 1);
  const auto handle = [&] { handlers.emit(*writer); };
  for (Stream* stream : interrupted_streams(oracle, cpu)) {
    Interrupter interrupter(*writer, *stream);
    stage("emitting from a signal handler all through an event of " + stream->name());
    interrupter.emit(interrupter.points(600), handle);
    interrupter.emit_at_each(2, handle, [] {});
    interrupter.emit_first_of_thread(*tracer, oracle, 4,
                                     [&](AnyWriter& own) { handlers.emit(own); });
  }
  oracle.require_all_if_recorded(plugin, *tracer);
  observe(fmt::format("{} events came from handlers", handlers.emitted.load()));
}

void read_during_event(const Tested& plugin) {
  const auto tracer = plugin.start(tight_budget(), {});
  const std::uint32_t cpu = pin_to(cpu_at(0));
  Oracle oracle;
  const auto streams = interrupted_streams(oracle, cpu);
  const auto writer = attach_as(*tracer, 1);
  ScriptedThread reader(cpu);
  for (Stream* stream : streams) {
    Interrupter interrupter(*writer, *stream);
    const std::uint32_t finished = stream->emitted;
    const auto read = [&] { oracle.read(*tracer).require_first(*stream, finished); };
    stage("reading back all through an event of " + stream->name());
    interrupter.emit(interrupter.points(24), [&] { reader.run_until_blocked(read); });
    reader.wait();
  }
  oracle.require_all(*tracer);
}

void reads_under_load(const Tested& plugin) {
  const auto tracer = plugin.start(tight_budget(), {});
  Oracle oracle;
  const auto streams = interrupted_streams(oracle, cpu_at(1));
  ScriptedThread busy(cpu_at(1), *tracer, 1);
  const auto wrap = [&] {
    for (std::uint64_t left = marks_to_fill(tight_budget(), 1); left > 0; --left) {
      for (Stream* stream : streams) stream->emit(busy.writer());
    }
  };
  busy.run(wrap);

  stage("wrapping the budget while the reader is visiting its first event");
  oracle.read([&](TraceVisitor visit) {
    bool is_first = true;
    return tracer->read_back([&](const TraceRecord& record) {
      if (std::exchange(is_first, false)) busy.run_until_blocked(wrap);
      visit(record);
    });
  });

  stage("reading while a writer runs free");
  pin_to(cpu_at(0));
  for (int round = 0; round < 8; ++round) {
    busy.start(wrap);
    oracle.read(*tracer);
  }
  busy.wait();
  oracle.require_accounted(oracle.read(*tracer));
}

}  // namespace tare::conformance::tracers
