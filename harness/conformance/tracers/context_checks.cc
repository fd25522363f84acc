// Events belong to the right task, CPU and client, and keep their order there.
#include <barrier>
#include <set>

#include "harness/conformance/check.h"
#include "harness/conformance/tracers/checks.h"
#include "harness/conformance/tracers/clock_tick.h"
#include "harness/conformance/tracers/cpus.h"
#include "harness/conformance/tracers/oracle.h"
#include "harness/conformance/tracers/script.h"
#include "harness/conformance/tracers/scripted_thread.h"
#include "runtime/base/random.h"

namespace tare::conformance::tracers {
namespace {

constexpr TaskId kClientsTask = 5;

std::string client_name(std::uint64_t index) { return fmt::format("client {}", index); }

std::vector<std::uint32_t> add_clients(const Tested& plugin, AnyTracer& tracer,
                                       std::uint32_t count) {
  need_interface(plugin.has_clients, plugin.declared.clients,
                 "it has no add_client and emit_for_client");
  std::vector<std::uint32_t> ids(count);
  for (std::uint32_t index = 0; index < count; ++index) {
    ids[index] = tracer.add_client(client_name(index));
  }
  return ids;
}

// Checks that each event has the right client, and returns the number of events. Each is string{the
// client's index, whether it has a client, any text}.
std::size_t require_clients_named(AnyTracer& tracer) {
  std::size_t count = 0;
  tracer.read_back([&](const TraceRecord& record) {
    require_well_formed(record);
    require(record.event == &events::String::kInfo, "an event 'string' came back as '{}'",
            record.event->name);
    const bool has_client = std::get<std::uint64_t>(record.fields[1]) != 0;
    const std::string name =
        has_client ? client_name(std::get<std::uint64_t>(record.fields[0])) : "";
    if (record.client != name) {
      fail("an event of the client {} came back with {}", quoted(name), quoted(record.client));
    }
    if (record.context != TraceContext::kTask || record.context_id != kClientsTask) {
      fail("a client's event of task {} came back in {}", kClientsTask,
           context_name(record.context, record.context_id));
    }
    ++count;
  });
  return count;
}

}  // namespace

void order_in_task(const Tested& plugin) {
  const auto tracer = plugin.start(roomy_budget(), {});
  Oracle oracle;
  oracle.for_task(1).emit(*attach_as(*tracer, 1), 2000);
  oracle.require_all(*tracer);
}

void order_on_cpu(const Tested& plugin) {
  const auto tracer = plugin.start(roomy_budget(), {});
  Oracle oracle;
  Random random(seed());
  Stream& stream = oracle.for_cpu(cpu_at(0));
  std::array<ScriptedThread, 2> workers{ScriptedThread(cpu_at(0), *tracer, 1),
                                        ScriptedThread(cpu_at(0), *tracer, 2)};
  for (int round = 0; round < 4; ++round) {
    for (ScriptedThread& worker : workers) {
      worker.run([&] { stream.emit(worker.writer(), 1 + random.below(200)); });
      await_fresh_clock(plugin);
    }
  }
  oracle.require_all(*tracer);
}

void task_attribution(const Tested& plugin) {
  const auto tracer = plugin.start(roomy_budget(), {});
  Oracle oracle;
  Random random(seed());
  // Neither kNoTask nor the highest ID, which a tracer may keep for itself.
  std::vector<TaskId> tasks{1, 255, 256, 65'535, 65'536, 1U << 22, 1U << 31, ~TaskId{1}};
  while (tasks.size() < 40) tasks.push_back(1 + random.below(~TaskId{1}));
  std::vector<Stream*> streams;
  streams.reserve(tasks.size());
  for (const TaskId task : tasks) streams.push_back(&oracle.for_task(task));
  Stream& on_cpu = oracle.for_cpu(pin_to(cpu_at(0)));

  const auto writer = tracer->attach_thread();
  for (std::uint32_t turn = 0; turn < 400; ++turn) {
    const bool is_first_round = turn < streams.size();
    Stream& stream = *streams[is_first_round ? turn : random.below(streams.size())];
    writer->switch_task(stream.context_id);
    on_cpu.emit(*writer, random.below(2));
    stream.emit(*writer, is_first_round ? 1 : random.below(4));
  }
  oracle.require_all(*tracer);
}

void cpu_attribution(const Tested& plugin) {
  need_two_cpus();
  const auto tracer = plugin.start(roomy_budget(), {});
  Oracle oracle;
  Stream& task = oracle.for_task(1);
  const auto writer = attach_as(*tracer, 1);
  for (std::uint32_t move = 0; move < 12; ++move) {
    oracle.for_cpu(pin_to(cpu_at(move))).emit(*writer, 1 + move);
    task.emit(*writer);
  }
  oracle.require_all(*tracer);
}

void task_migration(const Tested& plugin) {
  const auto tracer = plugin.start(roomy_budget(), {});
  Oracle oracle;
  Random random(seed());
  const std::array<Stream*, 2> tasks{&oracle.for_task(11), &oracle.for_task(12)};
  std::array<ScriptedThread, 3> workers{ScriptedThread(cpu_at(0), *tracer, 1),
                                        ScriptedThread(cpu_at(1), *tracer, 2),
                                        ScriptedThread(cpu_at(2), *tracer, 3)};
  for (std::size_t turn = 0; turn < 36; ++turn) {
    ScriptedThread& worker = workers[turn % workers.size()];
    // At first the same task comes back to each thread, which a tracer may mistake for no switch.
    Stream& stream = *tasks[turn < 12 ? 0 : random.below(2)];
    worker.run([&] {
      worker.writer().switch_task(stream.context_id);
      stream.emit(worker.writer(), 1 + random.below(30));
    });
  }
  oracle.require_all(*tracer);
}

void threads_at_once(const Tested& plugin) {
  constexpr std::uint32_t kThreads = 4;
  const auto tracer = plugin.start(roomy_budget(), {});
  Oracle oracle;
  std::barrier all_switched(kThreads);
  std::array<std::thread, kThreads> threads;
  for (std::uint32_t index = 0; index < kThreads; ++index) {
    const std::array streams{&oracle.for_task(1 + index), &oracle.for_task(101 + index),
                             &oracle.for_cpu(cpu_at(index))};
    threads[index] = std::thread([&, streams] {
      pin_to(streams[2]->context_id);
      const auto writer = tracer->attach_thread();
      for (std::size_t round = 0; round < 4; ++round) {
        writer->switch_task(streams[round % 2]->context_id);
        all_switched.arrive_and_wait();
        for (int count = 0; count < 60; ++count) {
          streams[round % 2]->emit(*writer);
          streams[2]->emit(*writer);
        }
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  oracle.require_all(*tracer);
}

void client_attribution(const Tested& plugin) {
  constexpr std::uint32_t kClients = 300;
  const auto tracer = plugin.start(roomy_budget(), {});
  const std::vector<std::uint32_t> ids = add_clients(plugin, *tracer, kClients);
  const std::size_t distinct = std::set(ids.begin(), ids.end()).size();
  require(distinct == kClients, "{} names were given {} different IDs", kClients, distinct);
  ScriptedThread(cpu_at(0)).run([&] {
    require(add_clients(plugin, *tracer, kClients) == ids,
            "another thread was given other IDs for the same names");
  });

  const auto writer = attach_as(*tracer, kClientsTask);
  for (std::uint32_t index = 0; index < kClients; ++index) {
    writer->emit_for_client(ids[index], {index, 1, "text"});
    const std::array of_no_client{widen(index), widen(0U), widen("text")};
    writer->emit(TraceContext::kTask, events::String::kInfo, of_no_client.data());
  }
  const std::size_t count = require_clients_named(*tracer);
  require(count == 2 * kClients, "{} events were emitted with room to spare, but {} came back",
          2 * kClients, count);
}

void clients_survive_wraps(const Tested& plugin) {
  const auto tracer = plugin.start(tight_budget(), {});
  const std::vector<std::uint32_t> ids = add_clients(plugin, *tracer, 10);
  const auto writer = attach_as(*tracer, kClientsTask);
  const std::string text(kWholeStringBytes, 'x');
  for (std::uint64_t left = marks_to_fill(tight_budget(), 20); left > 0; --left) {
    writer->emit_for_client(ids[left % ids.size()], {left % ids.size(), 1, text});
  }
  require(require_clients_named(*tracer) > 0, "no event came back");
}

}  // namespace tare::conformance::tracers
