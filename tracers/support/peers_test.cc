// Peers keep the task apart from the event, so it is stressed here beyond the conformance suite:
// with more threads than CPUs, switching tasks while the budget wraps.
#include <gtest/gtest.h>

#include <map>
#include <utility>

#include "installed_peers.h"
#include "runtime/base/cpu_confinement.h"
#include "runtime/base/run_threads.h"
#include "runtime/base/units.h"

namespace tare {
namespace {

template <Tracer T>
class Peer : public testing::Test {};
TYPED_TEST_SUITE(Peer, InstalledPeers);

TYPED_TEST(Peer, ThreadsThatSwitchTasksAreNeverMistakenForEachOther) {
  constexpr std::uint32_t kThreads = 8;
  constexpr std::uint32_t kEvents = 60'000;
  const CpuConfinement few_cpus(4);  // Some tracers split their budget among the CPUs.
  TypeParam tracer({.budget_bytes = 4 * kMiB});
  run_threads(kThreads, [&](std::uint32_t index) {
    auto writer = tracer.attach_thread();
    for (std::uint32_t number = 0; number < kEvents; ++number) {
      const TaskId task = 1 + 10 * index + number / (1 + index * index) % 10;
      writer.switch_task(task);
      writer.emit(events::Ints{task, number});
    }
  });
  std::map<TaskId, std::uint64_t> next_numbers;
  std::uint64_t readable = 0;
  std::uint64_t misattributed = 0;
  std::uint64_t misordered = 0;
  const TraceTotals totals = tracer.read_back([&](const TraceRecord& record) {
    const auto number = std::get<std::uint64_t>(record.fields[1]);
    ++readable;
    misattributed +=
        record.context != TraceContext::kTask || record.fields[0] != widen(record.context_id);
    misordered += number < std::exchange(next_numbers[record.context_id], number + 1);
  });
  EXPECT_EQ(misattributed, 0U);
  EXPECT_EQ(misordered, 0U);
  EXPECT_GE(next_numbers.size(), 10U);
  const std::uint64_t known = readable + totals.lost_events;
  ASSERT_LT(known, kThreads * kEvents);
  EXPECT_EQ(known + totals.aged_out_events.value_or(kThreads * kEvents - known),
            kThreads * kEvents);
  EXPECT_LE(totals.occupied_bytes, 4 * kMiB);
}

}  // namespace
}  // namespace tare
