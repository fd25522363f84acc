// Checks that take a second process: forks and crashes.
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "harness/conformance/check.h"
#include "harness/conformance/tracers/checks.h"
#include "harness/conformance/tracers/clock_tick.h"
#include "harness/conformance/tracers/cpus.h"
#include "harness/conformance/tracers/interrupter.h"
#include "harness/conformance/tracers/scripted_thread.h"
#include "runtime/base/errors.h"
#include "runtime/base/paths.h"
#include "runtime/base/process.h"
#include "runtime/base/random.h"

namespace tare::conformance::tracers {
namespace {

constexpr std::uint32_t kChildMarks = 20;
constexpr int kRefusedStatus = 77;

pid_t start_child(FunctionRef<void()> body) {
  try {
    return fork_child([&] {
      try {
        body();
      } catch (const std::exception& error) {
        fail("an exception escaped in the child: {}", error.what());
      }
    });
  } catch (const std::system_error& error) {
    skip("fork fails: " + error.code().message());
  }
}

// `signal` is what should end it, or 0 if it should exit normally.
void require_child_ends(pid_t child, int signal) {
  const ExitStatus status = wait_for_exit(child);
  if (status.signal != 0) {
    require(status.signal == signal, "the child died: {}", strsignal(status.signal));
  } else if (status.code == kRefusedStatus) {
    skip("read_back refuses to run in a forked child");
  } else {
    require(status.code == 0 && signal == 0, "the child exited with status {}", status.code);
  }
}

// The child's trace may hold what the parent had emitted too, and the parent's may hold the
// child's.
void trace_in_child(const Tested& plugin, AnyTracer& tracer, AnyWriter& writer,
                    const Oracle& oracle, std::span<Stream* const> own) {
  for (Stream* stream : own) stream->emit(writer, kChildMarks);
  Readout readout;
  try {
    readout = oracle.read(tracer);
  } catch (const UsageError&) {
    if (plugin.declared.fork_safe) throw;
    _exit(kRefusedStatus);
  }
  if (!plugin.declared.records) return;
  for (const Stream* stream : own) readout.require_whole(*stream);
}

void need_recovery(const Tested& plugin) {
  if (plugin.read_after_crash != nullptr) return;
  constexpr std::string_view kLack = "it has no read_after_crash";
  if (plugin.declared.survives_crash) fail_with(kLack);
  skip(kLack);
}

// A child emits marks for a task and a CPU, and then calls `die` with the stream that `round`
// picks. `die` emits `marks_in_dying` more, and must be killed by `signal` in the last. Only that
// last mark may be missing afterwards.
void crash_and_read(const Tested& plugin, std::uint32_t round, int signal,
                    FunctionRef<void(AnyWriter&, Stream&)> die, std::uint32_t marks_in_dying) {
  const ScratchFolder scratch;
  const std::string& folder = scratch.path();
  const std::uint32_t finished = 20 + Random(seed(), round).below(100);
  const std::uint32_t cpu = cpu_at(0);
  Oracle oracle;
  const std::array streams{&oracle.for_task(1, MarkSize::kLong),
                           &oracle.for_cpu(cpu, MarkSize::kLong)};
  Stream& fatal = *streams[round % 2];
  stage(fmt::format("crashing a child in an event of {}", fatal.name()));
  const pid_t child = start_child([&] {
    prctl(PR_SET_DUMPABLE, 0);  // A piped core dump ignores the limit on its size.
    const auto tracer = plugin.start(roomy_budget(), folder);
    pin_to(cpu);
    const auto writer = attach_as(*tracer, 1);
    for (Stream* stream : streams) stream->emit(*writer, finished);
    die(*writer, fatal);
  });
  require_child_ends(child, signal);

  for (Stream* stream : streams) stream->emitted = finished;
  fatal.emitted += marks_in_dying;
  stage("reading after the crash");
  const Readout readout =
      oracle.read([&](TraceVisitor visit) { return plugin.read_after_crash(folder, visit); });
  readout.require_first(fatal, fatal.emitted - 1);
  readout.require_whole(*streams[1 - round % 2]);
}

}  // namespace

void fork_both_trace(const Tested& plugin) {
  auto tracer = plugin.start(roomy_budget(), {});
  const std::uint32_t cpu = pin_to(cpu_at(0));
  Oracle oracle;
  const std::array of_parent{&oracle.for_task(1), &oracle.for_cpu(cpu)};
  const std::array of_child{&oracle.for_task(1), &oracle.for_cpu(cpu)};
  auto writer = attach_as(*tracer, 1);
  for (Stream* stream : of_parent) stream->emit(*writer, kChildMarks);

  stage("tracing in a child");
  const pid_t child = start_child([&] {
    // The parent goes on emitting, and a tracer may show the parent's events to the child.
    for (Stream* stream : of_parent) stream->emitted += kChildMarks;
    await_fresh_clock(plugin);
    trace_in_child(plugin, *tracer, *writer, oracle, of_child);
    stage("ending the child");
    writer.reset();
    tracer.reset();
    std::exit(0);
  });
  for (Stream* stream : of_parent) stream->emit(*writer, kChildMarks);
  require_child_ends(child, 0);

  stage("tracing in the parent after the child has ended");
  for (Stream* stream : of_parent) stream->emit(*writer, kChildMarks);
  for (Stream* stream : of_child) stream->emitted = kChildMarks;
  const Readout readout = oracle.read(*tracer);
  if (!plugin.declared.records) return;
  for (const Stream* stream : of_parent) readout.require_whole(*stream);
}

void fork_in_event(const Tested& plugin) {
  constexpr std::size_t kMostChildren = 8;
  const auto tracer = plugin.start(roomy_budget(), {});
  const std::uint32_t cpu = pin_to(cpu_at(0));
  Oracle oracle;
  Stream& interrupted = oracle.for_task(1, MarkSize::kLong);
  const auto writer = attach_as(*tracer, 1);
  ScriptedThread forker(cpu, *tracer, 2);
  std::vector<pid_t> children;
  const auto fork_and_trace = [&] {
    if (children.size() == kMostChildren) return;
    const std::array of_child{&oracle.for_task(2), &oracle.for_cpu(cpu)};
    children.push_back(
        start_child([&] { trace_in_child(plugin, *tracer, forker.writer(), oracle, of_child); }));
    for (Stream* stream : of_child) stream->emitted = kChildMarks;
  };
  const auto fork_here = [&] { forker.run_until_blocked(fork_and_trace); };
  const auto await_children = [&] {
    forker.wait();
    stage("tracing in children that were forked in the middle of another thread's event");
    for (const pid_t child : std::exchange(children, {})) require_child_ends(child, 0);
  };
  Interrupter interrupter(*writer, interrupted);
  interrupter.emit(interrupter.points(4), fork_here);
  await_children();
  interrupter.emit_first_of_thread(*tracer, oracle, 60, [&](AnyWriter& /*own*/) { fork_here(); });
  await_children();
  const Readout readout = oracle.read(*tracer);
  if (plugin.declared.records) readout.require_whole(interrupted);
}

void survives_sigsegv(const Tested& plugin) {
  need_recovery(plugin);
  const auto read_a_closed_page = [](AnyWriter& writer, Stream& stream) {
    StraddlingText text;
    const Stream::Prepared mark = stream.prepare(text.buffer());
    text.set_closed(true);
    std::signal(SIGSEGV, SIG_DFL);
    writer.emit(stream.context, *mark.event, mark.fields.data());
    fail("emit returned without reading its string");
  };
  for (std::uint32_t round = 0; round < 2; ++round) {
    crash_and_read(plugin, round, SIGSEGV, read_a_closed_page, 1);
  }
}

void survives_sigkill(const Tested& plugin) {
  constexpr std::uint32_t kPoints = 3;
  need_recovery(plugin);
  for (std::uint32_t round = 0; round < 2 * kPoints; ++round) {
    const auto die_at_a_point = [round](AnyWriter& writer, Stream& stream) {
      Interrupter interrupter(writer, stream);
      const Interrupter::Points points = interrupter.points(kPoints);
      interrupter.emit(std::array{points[round / 2 % points.size()]}, [] { raise(SIGKILL); });
      raise(SIGKILL);  // In case this event ended before it reached that point.
    };
    crash_and_read(plugin, round, SIGKILL, die_at_a_point, Interrupter::kCountingMarks + 1);
  }
}

}  // namespace tare::conformance::tracers
