// The schedules that an overloaded machine meets once in a while, made to happen on every run.
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <semaphore>
#include <thread>
#include <utility>

#include "runtime/base/affinity.h"
#include "runtime/base/cpu_confinement.h"
#include "runtime/base/run_threads.h"
#include "runtime/base/units.h"
#include "tracers/lttng/lttng_tracer.h"

// Every thread of this program writes to the first buffer, as one does that migrates in mid-event.
static int pretended_cpu = 0;
extern "C" int sched_getcpu() noexcept { return pretended_cpu; }

namespace tare::lttng {
namespace {

std::uint64_t budget_for_each_cpu(std::uint64_t bytes) { return bytes * allowed_cpus().size(); }

// Each event names its task, which goes round ten from `first_task`.
void emit_for_many_tasks(LttngTracer::Writer& writer, TaskId first_task, std::uint32_t& number,
                         std::uint64_t count) {
  for (; count > 0; --count, ++number) {
    const TaskId task = first_task + number % 10;
    writer.switch_task(task);
    writer.emit(events::Ints{task, number});
  }
}

struct Audit {
  std::uint64_t readable = 0;
  std::uint64_t misattributed = 0;
  std::uint64_t misordered = 0;
  std::uint64_t lost = 0;
};

Audit audit(LttngTracer& tracer) {
  Audit found;
  std::map<TaskId, std::uint64_t> next_numbers;
  const TraceTotals totals = tracer.read_back([&](const TraceRecord& record) {
    const auto number = std::get<std::uint64_t>(record.fields[1]);
    ++found.readable;
    found.misattributed += record.fields[0] != widen(record.context_id);
    found.misordered += number < std::exchange(next_numbers[record.context_id], number + 1);
  });
  found.lost = totals.lost_events;
  return found;
}

TEST(SharedBuffer, KeepsApartTheTasksOfThreadsThatWriteAtOnce) {
  if (allowed_cpus().size() < 2) GTEST_SKIP() << "this needs two CPUs";
  constexpr std::uint32_t kBursts = 2000;
  constexpr std::uint32_t kEventsInBurst = 20;
  const CpuConfinement two_cpus(2);
  LttngTracer tracer({.budget_bytes = budget_for_each_cpu(4 * kMiB)});
  std::atomic<std::uint32_t> arrivals = 0;
  run_threads(2, [&](std::uint32_t index) {
    EXPECT_TRUE(pin_to_nth_cpu(index));
    auto writer = tracer.attach_thread();
    std::uint32_t number = 0;
    for (std::uint32_t burst = 1; burst <= kBursts; ++burst) {
      // Spinning, so that the bursts overlap however busy the machine is.
      for (++arrivals; arrivals < 2 * burst;) cpu_relax();
      emit_for_many_tasks(writer, 1 + 10 * index, number, kEventsInBurst);
    }
  });
  const Audit found = audit(tracer);
  EXPECT_EQ(found.misattributed, 0U) << "of " << found.readable;
  EXPECT_EQ(found.misordered, 0U);
  EXPECT_EQ(found.readable, 2 * kBursts * kEventsInBurst);
}

TEST(Lttng, OnlyTheCpusThatItStartsOnShareTheBudget) {
  const std::vector<unsigned> cpus = allowed_cpus();
  if (cpus.size() < 2) GTEST_SKIP() << "this needs two CPUs";
  const CpuConfinement restoring(cpus.size());
  ASSERT_TRUE(pin_to_cpu(cpus[1]));
  pretended_cpu = static_cast<int>(cpus[1]);
  LttngTracer tracer({.budget_bytes = 64 * kKiB});
  auto writer = tracer.attach_thread();
  for (std::uint32_t number = 0; number < 20'000; ++number) {
    writer.emit_on_cpu(events::Ints{number, 0});
  }
  pretended_cpu = 0;
  writer.emit_on_cpu(events::Ints{});
  std::uint64_t misplaced = 0;
  const TraceTotals totals = tracer.read_back(
      [&](const TraceRecord& record) { misplaced += record.context_id != cpus[1]; });
  EXPECT_EQ(misplaced, 0U);
  EXPECT_EQ(totals.lost_events, 1U);
  EXPECT_GT(totals.occupied_bytes, 48 * kKiB);
}

// A thread that stops between reserving an event's space and filling it, until it is destroyed.
class StuckWriter {
 public:
  StuckWriter(LttngTracer& tracer, TaskId task)
      : thread_([this, &tracer, task] {
          stuck_here = this;
          std::signal(SIGSEGV, [](int) { stuck_here->wait_in_handler(); });
          auto writer = tracer.attach_thread();
          writer.switch_task(task);
          writer.emit(events::String{task, 0, {closed_page_, 8}});
        }) {
    is_stuck_.acquire();
  }
  ~StuckWriter() {
    mprotect(closed_page_, 1, PROT_READ);
    may_go_on_.release();
    thread_.join();
    munmap(closed_page_, 1);
  }

 private:
  void wait_in_handler() {
    is_stuck_.release();
    may_go_on_.acquire();
  }

  static inline thread_local StuckWriter* stuck_here = nullptr;
  char* closed_page_ =
      static_cast<char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::binary_semaphore is_stuck_{0};
  std::binary_semaphore may_go_on_{0};
  std::thread thread_;
};

// LTTng drops records, claims among them, when it wraps round to the first stuck writer. A packet
// gets its count of drops when its last event is finished, which the second writer holds up.
TEST(SharedBuffer, GivesNoEventTheWrongTaskAfterDropsWhereverAWriterIsStuck) {
  const CpuConfinement two_cpus(2);
  const auto page_bytes = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  constexpr std::uint64_t kPackets = 4;
  constexpr std::uint64_t kClaimAndEventBytes = 28;
  const std::uint64_t events_in_packet = page_bytes / kClaimAndEventBytes;
  for (std::uint64_t packet = 0; packet < kPackets; ++packet) {
    SCOPED_TRACE(packet);
    LttngTracer tracer({.budget_bytes = budget_for_each_cpu(kPackets * page_bytes)});
    auto writer = tracer.attach_thread();
    std::uint32_t number = 0;
    {
      const StuckWriter first(tracer, 21);
      emit_for_many_tasks(writer, 1, number, packet * events_in_packet + events_in_packet / 2);
      const StuckWriter second(tracer, 22);
      emit_for_many_tasks(writer, 1, number, kPackets * events_in_packet);
    }
    emit_for_many_tasks(writer, 1, number, 20);
    const Audit found = audit(tracer);
    EXPECT_EQ(found.misattributed, 0U) << "of " << found.readable;
    EXPECT_GE(found.readable, 20U);
    EXPECT_GT(found.lost, 0U);
  }
  std::signal(SIGSEGV, SIG_DFL);
}

}  // namespace
}  // namespace tare::lttng
