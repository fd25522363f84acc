// A test can't suspend the machine, so it moves the kernel's clocks as a suspend would. The program
// is linked with --wrap=clock_gettime, and each case runs in a child.
#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "tracers/compact/testing/support.h"

namespace {
std::array<std::atomic<std::int64_t>, CLOCK_BOOTTIME + 1> clock_shifts_ns;
}

extern "C" int __real_clock_gettime(clockid_t, timespec*);
extern "C" int __wrap_clock_gettime(clockid_t clock, timespec* time) {
  const int result = __real_clock_gettime(clock, time);
  if (clock < 0 || clock > CLOCK_BOOTTIME) return result;
  constexpr auto kSecond = static_cast<std::int64_t>(tare::kNsPerSecond);
  const std::int64_t ns = time->tv_sec * kSecond + time->tv_nsec + clock_shifts_ns[clock];
  *time = {ns / kSecond, ns % kSecond};
  return result;
}

namespace tare::compact {
namespace {

constexpr std::int64_t kMillisecondNs = 1'000'000;
constexpr std::int64_t kHourNs = 3'600'000 * kMillisecondNs;

// The kernel freezes every task well before it stops the clocks.
void stay_frozen(int milliseconds = 40) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

void suspend_with_the_counter_running() {
  stay_frozen(240);
  clock_shifts_ns[CLOCK_MONOTONIC] -= 200 * kMillisecondNs;
}

void suspend_with_the_counter_stopped() {
  stay_frozen();
  clock_shifts_ns[CLOCK_BOOTTIME] += kHourNs;
  clock_shifts_ns[CLOCK_REALTIME] += kHourNs;
}

// Only where ticks are CLOCK_MONOTONIC can a test set them back.
void suspend_with_the_counter_reset() {
  suspend_with_the_counter_stopped();
  clock_shifts_ns[CLOCK_MONOTONIC] -= 3000 * kMillisecondNs;
}

// Every event must read back with a time between the clock's readings before and after it.
template <class M>
void expect_times_across(void (*suspend)(), std::uint64_t slack_ns = 20 * kMillisecondNs) {
  expect_child_ends(0, [&] {
    M module({.budget_bytes = 256 * kKiB});
    std::vector<std::pair<std::uint64_t, std::uint64_t>> bounds;
    for (int round = 0; round < 3; ++round) {
      if (round > 0) suspend();
      for (int tick = 0; tick < 2; ++tick) {
        const std::uint64_t clock = M::read_clock();
        while (M::read_clock() == clock) std::this_thread::yield();
      }
      // Some fit the page from before the suspend, and some need new ones.
      for (int count = 0; count < 1100; ++count) {
        const std::uint64_t before_ns = utc_ns();
        if ((count + round) % 2 == 0) {
          TARE_TRACE(module, "{}", bounds.size());
        } else {
          TARE_TRACE(module.on_cpu(), "{}", bounds.size());
        }
        bounds.emplace_back(before_ns - slack_ns, utc_ns() + slack_ns);
      }
    }
    const Reader reader(module);
    EXPECT_EQ(reader.totals().damage, Lines{});
    EXPECT_EQ(reader.totals().readable_events, bounds.size());
    std::size_t wrong = 0;
    reader.read(Order::kByTime, [&](const Record& record) {
      const auto [least_ns, most_ns] = bounds.at(record.values[0].bits);
      wrong += record.utc_ns < least_ns || record.utc_ns > most_ns;
    });
    EXPECT_EQ(wrong, 0U);
  });
}

TEST(Suspend, MovesNoEventIfTheCounterRunsOn) {
  expect_times_across<Module>(suspend_with_the_counter_running);
}

TEST(Suspend, MovesNoEventIfTheCounterStops) {
  expect_times_across<Module>(suspend_with_the_counter_stopped);
  expect_times_across<CoarseModule>(suspend_with_the_counter_stopped, kHourNs / 10);
}

TEST(Suspend, MovesNoEventIfTheCounterIsReset) {
  if (kTicksAreTsc) GTEST_SKIP() << "compact_portable_test has ticks that a test can reset";
  expect_times_across<Module>(suspend_with_the_counter_reset);
  expect_times_across<CoarseModule>(suspend_with_the_counter_reset, kHourNs / 10);
}

TEST(Suspend, MovesNoEventIfTheKernelNeverKnewOfIt) {
  if (!kTicksAreTsc) GTEST_SKIP() << "these ticks can't part from CLOCK_MONOTONIC";
  expect_times_across<Module>([] {
    // Until an anchor is due.
    for (const std::uint64_t start = read_ticks(); read_ticks() - start < 1ULL << 31;)
      stay_frozen();
    for (const clockid_t clock : {CLOCK_MONOTONIC, CLOCK_BOOTTIME, CLOCK_REALTIME}) {
      clock_shifts_ns[clock] += kHourNs;
    }
  });
}

TEST(Suspend, PagesFromBeforeAResetAreStillTheOldest) {
  if (kTicksAreTsc) GTEST_SKIP() << "compact_portable_test has ticks that a test can reset";
  expect_child_ends(0, [] {
    Module module({.budget_bytes = 256 * kKiB});
    for (std::uint32_t writer = 0; writer < 2; ++writer) {
      if (writer > 0) suspend_with_the_counter_reset();
      run_threads(1, [&](std::uint32_t) {
        for (std::uint32_t number = 0; number < 20'000; ++number) {
          emit_numbered(module, writer, number);
        }
      });
      if (writer == 0) emit_numbered(module.on_cpu(), 2, 0);
    }
    const Survivors survivors = read_numbered(Reader(module));
    EXPECT_EQ(survivors.size(), 1U);
    EXPECT_TRUE(gap_free(survivors.at(1)));
    EXPECT_GT(survivors.at(1).size(), 7000U);
  });
}

TEST(Suspend, AReaderSaysIfItsEventsAreOlderThanTheSuspendsItKnows) {
  expect_child_ends(0, [] {
    Module module({});
    const std::size_t most = HeaderBlock{}.breaks.size();
    for (std::size_t suspends = 0; suspends <= most + 1; ++suspends) {
      TARE_TRACE(module, "{}", suspends);
      // Checks only half way, in case this machine has really been suspended too.
      if (suspends == most / 2) {
        EXPECT_EQ(Reader(module).totals().damage, Lines{});
      }
      stay_frozen(18);
      clock_shifts_ns[CLOCK_BOOTTIME] += kHourNs;
    }
    const Reader reader(module);
    ASSERT_EQ(reader.totals().damage.size(), 1U);
    EXPECT_NE(reader.totals().damage[0].find("oldest suspends"), std::string::npos);
  });
}

}  // namespace
}  // namespace tare::compact
