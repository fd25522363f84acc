#include <gtest/gtest.h>
#include <sys/mman.h>

#include <functional>
#include <map>
#include <thread>

#include "runtime/base/clock.h"
#include "runtime/base/cpu_confinement.h"
#include "runtime/base/units.h"
#include "workloads/support/stalls.h"
#include "workloads/support/testing.h"

namespace tare {
namespace {

using Shares = std::map<std::string, double>;

Shares shares_in(const Series& series) {
  Shares shares;
  for (const auto& row : series.rows)
    shares[std::get<std::string>(row[0])] = std::get<double>(row[1]);
  return shares;
}

DelayLog::Stretch delay(std::uint64_t start_ns, std::uint64_t end_ns, Cause cause) {
  DelayLog::Stretch stretch{.start_ns = start_ns, .end_ns = end_ns, .is_stall = true};
  stretch.times[cause] = static_cast<double>(end_ns - start_ns);
  return stretch;
}

TEST(Causes, OfARequestAreWhatItOverlapsThenTheQueueBehindEarlierOnes) {
  std::array<DelayLog, 2> workers;
  workers[0].add(delay(100, 150, Cause::kSweep));  // Before the backlog began.
  workers[1].add(delay(1000, 1300, Cause::kPause));
  workers[1].add(delay(1500, 1700, Cause::kAssist));
  const std::array late{LateRequest{.backlog_ns = 1000, .due_ns = 1400, .answered_ns = 2400}};
  EXPECT_EQ(shares_in(causes_of_requests(workers, late)),
            (Shares{{"assist", 0.2}, {"queue_behind_pause", 0.3}, {"queue", 0.5}}));
}

TEST(Causes, OfStallsAreThoseOfTheLongestAndThenWork) {
  std::array<DelayLog, 1> worker;
  worker[0].add(delay(0, 100, Cause::kSweep));
  worker[0].add(delay(200, 500, Cause::kPageFault));
  EXPECT_EQ(shares_in(causes_of_stalls(worker, 250)), (Shares{{"page_fault", 1}}));
  EXPECT_EQ(shares_in(causes_of_stalls(worker, 1000)),
            (Shares{{"page_fault", 0.3}, {"sweep", 0.1}, {"work", 0.6}}));
}

TEST(Causes, TimeThatTheHypervisorTookIsTheMachines) {
  std::array<DelayLog, 1> worker;
  DelayMeter meter;
  meter.end_rest(0, 1, worker[0]);
  meter.end_gap(1, 1'000'001, {.machine_ns = 750'000, .faulted = true}, worker[0]);
  EXPECT_EQ(shares_in(causes_of_stalls(worker, 1)),
            (Shares{{"machine", 0.75}, {"page_fault", 0.25}}));
}

void compute() {
  for (const std::uint64_t end_ns = thread_cpu_ns() + 30'000'000; thread_cpu_ns() < end_ns;) {
  }
}

// Runs `plant` in one gap. A busy machine may add its own causes, but none of the collector's.
void expect_cause(const std::string& cause, const std::function<void()>& plant) {
  if (!kHasProbes) GTEST_SKIP() << "the probes are compiled out";
  Settings settings({noise_parameter()});
  settings.set("noise", "off");
  testing::RecordedTrial recorded;
  testing::TrialRecorder trial(recorded);
  Stalls stalls(trial, StallOptions(settings, 1));
  stalls.start_timing();
  stalls.clock().tick();
  plant();
  stalls.clock().tick();
  stalls.stop_timing(1, 0);
  stalls.report();
  Shares shares = shares_in(recorded.series["latency_causes"]);
  EXPECT_GT(shares[cause], shares["unknown"]) << cause;
  for (const char* other : {"pause", "assist", "sweep", "allocation_stall"}) {
    EXPECT_EQ(shares[other] > 0, other == cause) << other << " for " << cause;
  }
}

TEST(PlantedCause, IsNamedFromTheProbes) {
  expect_cause("assist", [] {
    TARE_PROBE(gc__assist__begin, 1);
    compute();
    TARE_PROBE(gc__assist__end, 1, 1);
  });
  expect_cause("sweep", [] {
    TARE_PROBE(gc__lazy__sweep__begin);
    compute();
    TARE_PROBE(gc__lazy__sweep__end);
  });
  expect_cause("allocation_stall", [] {
    TARE_PROBE(gc__stall__begin);
    TARE_PROBE(gc__assist__begin, 1);
    compute();
    TARE_PROBE(gc__assist__end, 1, 1);
    TARE_PROBE(gc__stall__end);
  });
  expect_cause("pause", [] {
    std::thread([] {
      TARE_PROBE(gc__pause__begin, 0);
      compute();
      TARE_PROBE(gc__pause__end, 0, 0);
    }).join();
  });
}

TEST(PlantedCause, IsNamedFromTheKernelsCounts) {
  expect_cause("page_fault", [] {
    constexpr std::size_t kBytes = 32 * kMiB;
    void* memory =
        mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    std::fill_n(static_cast<volatile char*>(memory), kBytes, 1);
    munmap(memory, kBytes);
  });
  const CpuConfinement one_cpu(1);
  std::atomic<int> stage{0};
  const std::jthread rival([&] {
    stage.wait(0);
    compute();
    stage = 2;
  });
  expect_cause("scheduler", [&] {
    stage = 1;
    stage.notify_one();
    while (stage != 2) std::this_thread::yield();
  });
  stage = 2;
  stage.notify_one();
}

}  // namespace
}  // namespace tare
