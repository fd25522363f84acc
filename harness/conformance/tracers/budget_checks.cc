// Checks of the budget. Memory is measured from outside the tracer, as the pages that the process
// has touched.
#include <link.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <deque>
#include <functional>

#include "harness/conformance/check.h"
#include "harness/conformance/tracers/checks.h"
#include "harness/conformance/tracers/cpus.h"
#include "harness/conformance/tracers/oracle.h"
#include "harness/conformance/tracers/scripted_thread.h"
#include "runtime/base/errors.h"
#include "runtime/base/random.h"
#include "runtime/base/run_threads.h"
#include "runtime/base/units.h"

namespace tare::conformance::tracers {
namespace {

// The resident pages of shared mappings, plus the written pages of private ones. That leaves out
// code.
std::int64_t resident_data_bytes() {
  std::FILE* maps = std::fopen("/proc/self/smaps", "re");
  if (maps == nullptr) skip("/proc/self/smaps cannot be read");
  std::int64_t kib = 0;
  std::string_view key;
  for (std::array<char, 8192> line; std::fgets(line.data(), line.size(), maps) != nullptr;) {
    const std::string_view text = line.data();
    const std::size_t space = text.find(' ');
    if (space == std::string_view::npos) continue;
    if (text[space - 1] != ':') {
      key = text[space + 4] == 's' ? "Rss:" : "Anonymous:";  // "ADDRESSES rwxs ..."
    } else if (text.starts_with(key)) {
      kib += std::strtoll(&line[key.size()], nullptr, 10);
    }
  }
  std::fclose(maps);
  return kib * static_cast<std::int64_t>(kKiB);
}

// The size of the program's own thread-locals. They are allocated with each thread's stack, before
// a check can start measuring.
std::int64_t thread_local_bytes() {
  const auto in_program = [](dl_phdr_info* program, std::size_t /*size*/, void* bytes) {
    for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
      if (segment.p_type == PT_TLS) *static_cast<std::uint64_t*>(bytes) = segment.p_memsz;
    }
    return 1;  // Stops at the program, which comes before its libraries.
  };
  std::uint64_t bytes = 0;
  dl_iterate_phdr(in_program, &bytes);
  return static_cast<std::int64_t>(bytes);
}

void prepare_to_measure() {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  skip("a sanitizer's own memory can't be told from the tracer's");
#endif
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);  // Otherwise one touched byte might count as 2 MiB.
}

// Touches the thread's stack and its malloc arena, so that they are not charged to the tracer.
[[gnu::noinline]] void warm_thread() {
  std::array<char, 16 * kKiB> stack;
  std::memset(stack.data(), 1, stack.size());
  const std::string heap(100, ' ');
  asm volatile("" : : "r"(stack.data()), "r"(heap.data()) : "memory");
}

std::deque<ScriptedThread> warm_workers(std::uint32_t count) {
  static constexpr auto kWarm = [] { warm_thread(); };
  std::deque<ScriptedThread> workers;
  for (std::uint32_t index = 0; index < count; ++index) {
    workers.emplace_back(cpu_at(index)).start(kWarm);
  }
  for (ScriptedThread& worker : workers) worker.wait();
  return workers;
}

// Has all the threads attach and do `work` at once.
void attach_and_run(std::deque<ScriptedThread>& workers, AnyTracer& tracer,
                    FunctionRef<void(AnyWriter&)> work) {
  std::vector<std::function<void()>> jobs;
  jobs.reserve(workers.size());
  for (ScriptedThread& worker : workers) {
    worker.start(jobs.emplace_back([&, task = static_cast<TaskId>(jobs.size() + 1)] {
      worker.attach(tracer, task);
      work(worker.writer());
    }));
  }
  for (ScriptedThread& worker : workers) worker.wait();
}

// Emits pairs of events that no check decodes: one for the task, and one for the CPU.
void emit_filler(AnyWriter& writer, std::uint64_t pairs, const std::string& text) {
  for (std::uint64_t pair = 0; pair < pairs; ++pair) {
    const std::array fields{widen(pair), widen(0U), widen(std::string_view(text))};
    writer.emit(TraceContext::kTask, events::String::kInfo, fields.data());
    writer.emit(TraceContext::kCpu, events::String::kInfo, fields.data());
  }
}

// Touches all of the budget, even if each CPU has a share of its own.
void fill_on_every_cpu(AnyTracer& tracer, std::uint64_t budget_bytes) {
  std::uint32_t cpus = 1;
  while (cpu_at(cpus) != cpu_at(0)) ++cpus;
  std::deque<ScriptedThread> workers = warm_workers(cpus);
  const std::string text(kWholeStringBytes, 'x');
  attach_and_run(workers, tracer, [&](AnyWriter& writer) {
    emit_filler(writer, marks_to_fill(budget_bytes / cpus, 1), text);
  });
}

void require_growth(std::int64_t before_bytes, std::uint64_t allowed_bytes,
                    std::string_view after) {
  const std::int64_t growth = resident_data_bytes() - before_bytes;
  const std::string finding = fmt::format("memory grew by {} KiB {}", growth / 1024, after);
  require(growth <= static_cast<std::int64_t>(allowed_bytes), "{}; {} KiB are allowed", finding,
          allowed_bytes / kKiB);
  observe(finding);
}

}  // namespace

void odd_budgets(const Tested& plugin) {
  for (const std::uint64_t budget_bytes :
       {kLeastBudgetBytes, tight_budget() + 1 + 2 * Random(seed()).below(50'000)}) {
    stage(fmt::format("overfilling a budget of {} bytes", budget_bytes));
    std::unique_ptr<AnyTracer> tracer;
    try {
      tracer = plugin.start(budget_bytes, {});
    } catch (const UsageError& error) {
      observe(fmt::format("{} bytes are refused: {}", budget_bytes, error.what()));
      continue;
    }
    Oracle oracle;
    const auto writer = attach_as(*tracer, 1);
    oracle.for_task(1, MarkSize::kLong).emit(*writer, marks_to_fill(budget_bytes, 2));
    require(!oracle.read(*tracer).marks.empty() || !plugin.declared.records,
            "no event came back from a budget of {} bytes", budget_bytes);
  }
}

void occupied_bytes_are_true(const Tested& plugin) {
  const std::uint64_t budget_bytes = tight_budget();
  const auto tracer = plugin.start(budget_bytes, {});
  const auto writer = attach_as(*tracer, 1);
  Random random(seed());
  std::string text(kWholeStringBytes, ' ');
  for (const double budgets : {0.02, 1.5}) {
    for (std::uint64_t left = marks_to_fill(budget_bytes, budgets / 2); left > 0; --left) {
      for (char& byte : text) byte = static_cast<char>(1 + random.below(255));
      emit_filler(*writer, 1, text);
    }
    std::uint64_t readable = 0;
    const TraceTotals totals = tracer->read_back([&](const TraceRecord&) { ++readable; });
    require(readable > 0, "no event came back");
    // Each string is emitted twice, and nothing can compress it further than that.
    require(totals.occupied_bytes >= readable / 2 * text.size(),
            "{} events, each pair with {} random bytes, are said to occupy only {} bytes", readable,
            text.size(), totals.occupied_bytes);
    require(totals.occupied_bytes <= budget_bytes || !plugin.declared.bounded_memory,
            "events are said to occupy {} bytes of a budget of {}", totals.occupied_bytes,
            budget_bytes);
  }
}

void memory_within_budget(const Tested& plugin) {
  prepare_to_measure();
  const std::uint64_t budget_bytes = std::max(4 * kMiB, 2 * tight_budget());
  const std::string text(kWholeStringBytes, 'x');
  const std::string long_text(2000, 'x');
  std::unique_ptr<AnyTracer> tracer;
  std::deque<ScriptedThread> workers = warm_workers(4);
  const std::int64_t before_bytes = resident_data_bytes();
  tracer = plugin.start(budget_bytes, {});
  attach_and_run(workers, *tracer, [&](AnyWriter& writer) {
    emit_filler(writer, marks_to_fill(budget_bytes, 0.25), text);
    emit_filler(writer, marks_to_fill(budget_bytes, 0.025), long_text);
  });
  require_growth(before_bytes, budget_bytes + budget_bytes / 8 + kMiB,
                 fmt::format("with a budget of {} KiB", budget_bytes / kKiB));
}

// A thread may have some state, but no page of events outside the budget.
void memory_with_many_threads(const Tested& plugin) {
  constexpr std::uint32_t kThreads = 128;
  prepare_to_measure();
  const auto tracer = plugin.start(tight_budget(), {});
  fill_on_every_cpu(*tracer, tight_budget());
  const std::string text(kWholeStringBytes, 'x');
  std::deque<ScriptedThread> workers = warm_workers(kThreads);
  const std::int64_t before_bytes = resident_data_bytes() - kThreads * thread_local_bytes();
  attach_and_run(workers, *tracer, [&](AnyWriter& writer) { emit_filler(writer, 12, text); });
  require_growth(before_bytes, kThreads * 4 * kKiB - 1, fmt::format("for {} threads", kThreads));
}

void memory_after_churn(const Tested& plugin) {
  constexpr std::uint32_t kThreads = 256;
  constexpr std::uint32_t kAtOnce = 8;
  prepare_to_measure();
  const auto tracer = plugin.start(tight_budget(), {});
  fill_on_every_cpu(*tracer, tight_budget());
  const std::string text(kWholeStringBytes, 'x');
  const auto come_and_go = [&] {
    run_threads(kAtOnce, [&](std::uint32_t) { emit_filler(*attach_as(*tracer, 1), 2, text); });
  };
  warm_workers(kAtOnce);  // The C library keeps their stacks and heaps for later threads.
  come_and_go();
  const std::int64_t before_bytes = resident_data_bytes();
  for (std::uint32_t count = 0; count < kThreads; count += kAtOnce) come_and_go();
  require_growth(before_bytes, kThreads * kKiB,
                 fmt::format("after {} threads had come and gone", kThreads));
}

}  // namespace tare::conformance::tracers
