#include "workloads/support/stalls.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "runtime/base/clock.h"
#include "runtime/base/percentile.h"
#include "runtime/base/random.h"
#include "workloads/support/churn.h"
#include "workloads/support/testing.h"

namespace tare {
namespace {

constexpr std::uint64_t kMicrosecond = 1000;

void record(GapLog& log, const std::vector<std::uint64_t>& gaps_us) {
  std::uint64_t now_ns = 1;
  log.read(now_ns);
  for (const std::uint64_t gap_us : gaps_us) log.read(now_ns += gap_us * kMicrosecond);
}

// Mostly work, with lost gaps that are often back to back.
std::vector<std::uint64_t> random_gaps_us(Random& random) {
  std::vector<std::uint64_t> gaps_us(1 + random.below(60));
  for (std::uint64_t& gap : gaps_us) gap = 1 + random.below(random.below(4) == 0 ? 300 : 24);
  return gaps_us;
}

TEST(GapLog, UtilisationIsThatOfTheWorstOfAllWindows) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    const std::vector<std::uint64_t> gaps_us = random_gaps_us(random);
    GapLog log(gaps_us.size());
    record(log, gaps_us);
    std::vector<std::uint64_t> worked{0};  // Up to each microsecond.
    for (const std::uint64_t gap : gaps_us) {
      for (std::uint64_t at = 0; at < gap; ++at)
        worked.push_back(worked.back() + (gap <= 20 ? 1 : 0));
    }
    for (std::size_t window = 1; window < worked.size(); window += 1 + window / 4) {
      std::uint64_t least = window;
      for (std::size_t start = 0; start + window < worked.size(); ++start) {
        least = std::min(least, worked[start + window] - worked[start]);
      }
      ASSERT_DOUBLE_EQ(log.least_utilisation(window * kMicrosecond).value(),
                       static_cast<double>(least) / static_cast<double>(window));
    }
    EXPECT_FALSE(log.least_utilisation(worked.size() * kMicrosecond));
  }
}

TEST(GapLog, PercentilesAreThoseOfTheGapAtEachInstant) {
  Random random(2);
  for (int round = 0; round < 200; ++round) {
    const std::vector<std::uint64_t> gaps_us = random_gaps_us(random);
    GapLog log(gaps_us.size());
    record(log, gaps_us);
    std::vector<std::uint64_t> instants;
    for (const std::uint64_t gap : gaps_us)
      instants.insert(instants.end(), gap, gap * kMicrosecond);
    for (const std::size_t per_mille : {500U, 990U}) {
      const std::uint64_t exact = percentile(instants, per_mille);
      ASSERT_GE(log.histogram().percentile_ns(per_mille), exact);
      ASSERT_LT(log.histogram().percentile_ns(per_mille), exact + exact / 32);
    }
    EXPECT_EQ(log.histogram().percentile_ns(1000), percentile(instants, 1000));
  }
}

TEST(GapLog, ARestIsNoGapAndAFullLogGivesNoUtilisation) {
  GapLog log(1);
  record(log, {10, 30});
  log.rest();
  log.read(1000 * kMicrosecond);
  EXPECT_EQ(log.least_utilisation(100 * kMicrosecond), 0.7);
  log.read(1060 * kMicrosecond);
  EXPECT_FALSE(log.least_utilisation(100 * kMicrosecond));
  const std::vector<GapHistogram::Point> tail = log.histogram().tail();
  ASSERT_EQ(tail.size(), 3U);
  EXPECT_EQ(tail[1].gap_ns, 30 * kMicrosecond);
  EXPECT_EQ(tail[1].time_ratio, 0.9);
}

TEST(GapLog, KeepsTheMachinesPartOfAGapApart) {
  GapLog log;
  log.read(1000 * kMicrosecond);
  log.read(6000 * kMicrosecond, 4900 * kMicrosecond);
  EXPECT_EQ(log.histogram().percentile_ns(1000), 100 * kMicrosecond);
  EXPECT_EQ(log.machine_longest_ns(), 4900 * kMicrosecond);
  EXPECT_EQ(log.least_utilisation(1000 * kMicrosecond), 0.9);
}

TEST(OffCpu, TimeIsTheMachinesOnlyIfTheSubjectCannotHaveCausedIt) {
  const auto machines = [](const ThreadUsage& after) { return machine_part_ns({}, after, 5000); };
  EXPECT_EQ(machines({.process_cpu_ns = 5000, .thread_cpu_ns = 5000}), 0U) << "it worked";
  EXPECT_EQ(machines({.process_cpu_ns = 9000, .thread_cpu_ns = 1000}), 4000U) << "stolen";
  EXPECT_EQ(machines({.voluntary_switches = 1, .process_cpu_ns = 10, .thread_cpu_ns = 10}), 0U);
  EXPECT_EQ(machines({.involuntary_switches = 1, .process_cpu_ns = 10, .thread_cpu_ns = 10}),
            4990U);
  EXPECT_EQ(machines({.involuntary_switches = 1, .process_cpu_ns = 3000, .thread_cpu_ns = 10}),
            2000U)
      << "another thread of the subject may have had its CPU";
}

TEST(OffCpu, ASleepIsTheSubjects) {
  OffCpuMeter meter;
  const std::uint64_t start_ns = monotonic_ns();
  meter.end_gap(start_ns, 0);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  const std::uint64_t end_ns = monotonic_ns();
  EXPECT_EQ(meter.end_gap(end_ns, end_ns - start_ns).machine_ns, 0U);
}

testing::RecordedTrial tick_on_threads(const char* noise, int ticks) {
  Settings settings({noise_parameter()});
  settings.set("noise", noise);
  testing::RecordedTrial recorded;
  testing::TrialRecorder trial(recorded);
  Stalls stalls(trial, StallOptions(settings, 3));
  stalls.clock().tick();
  stalls.start_timing();
  const auto work = [&] {
    for (int step = 0; step < 4 * ticks; ++step) stalls.clock().step<4>();
  };
  {
    const std::jthread second(work);
    const std::jthread third(work);
    work();
  }
  stalls.stop_timing(7, 0);
  stalls.clock().tick();
  std::jthread([&] { EXPECT_THROW(stalls.clock(), std::logic_error); }).join();
  stalls.report();
  return recorded;
}

TEST(Stalls, CoverEachWorkersReadsInTheTimedRegionAlone) {
  const testing::RecordedTrial trial = tick_on_threads("on", 500);
  EXPECT_EQ(trial.operations, 7U);
  EXPECT_EQ(trial.metrics.at("stall_p99_ns").count, 3U * 499);
  EXPECT_EQ(trial.series.at("stalls").rows.back().at(0),
            Series::Value(trial.metrics.at("stall_max_ns").value.value()));
  EXPECT_GE(trial.metrics.at("noise_max_ns").count, 3U);
}

TEST(Stalls, WhatWasNotMeasuredIsNullWithItsReason) {
  const testing::RecordedTrial trial = tick_on_threads("off", 1);
  EXPECT_EQ(trial.metrics.size(), 6U);
  for (const auto& [name, metric] : trial.metrics) {
    EXPECT_FALSE(metric.value) << name;
    EXPECT_NE(metric.reason, "") << name;
  }
}

TEST(Churn, TheWarmUpCoversTheRoomThatTheHeapIsGiven) {
  const auto room = [](const char* headroom, const char* heap) {
    return room_in_live_sizes(Settings({{"headroom", "", headroom}, {"heap", "", heap}}), 1 << 20);
  };
  EXPECT_EQ(room("50", "none"), 1U);
  EXPECT_EQ(room("250", "none"), 3U);
  EXPECT_EQ(room("900", "2.5x"), 2U);
  EXPECT_EQ(room("100", "5MiB"), 4U);
  EXPECT_EQ(room("100", "1GiB"), 16U);
}

}  // namespace
}  // namespace tare
