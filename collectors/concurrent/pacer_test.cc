#include "collectors/concurrent/pacer.h"

#include <gtest/gtest.h>

#include <limits>

namespace tare::gc {
namespace {

constexpr std::uint64_t kLive = 100 << 20;
constexpr std::uint64_t kWork = 80 << 20;
constexpr std::uint64_t kNoHeadroomBound = std::numeric_limits<std::uint64_t>::max();

void run_cycles(Pacer& pacer, int cycles, std::uint64_t allocated, std::uint64_t assist_work,
                std::uint64_t headroom = kLive) {
  // A byte is allocated each nanosecond, and cycles are half the live size apart.
  static std::uint64_t now_ns = 0;
  for (int cycle = 0; cycle < cycles; ++cycle) {
    const std::uint64_t start_bytes = kLive + allocated + kLive / 2;
    now_ns += kLive / 2;
    pacer.begin_marking(start_bytes, now_ns);
    now_ns += allocated;
    pacer.end_marking({kLive, headroom, start_bytes + allocated, kWork, assist_work, now_ns});
  }
}

TEST(Pacer, AllTheWorkFallsDueBetweenTriggerAndGoal) {
  Pacer pacer(100 * kLive, kLive);
  run_cycles(pacer, 1, kLive / 10, 0);
  EXPECT_EQ(pacer.goal_bytes(), 2 * kLive);
  pacer.begin_marking(pacer.trigger_bytes(), 0);
  EXPECT_EQ(pacer.work_due(pacer.trigger_bytes()), 0U);
  EXPECT_LT(pacer.work_due((pacer.trigger_bytes() + pacer.goal_bytes()) / 2), kWork);
  EXPECT_GE(pacer.work_due(pacer.goal_bytes()), kWork);
}

TEST(Pacer, StartsEarlierOnceMutatorsHaveHadToAssist) {
  Pacer pacer(100 * kLive, kLive);
  run_cycles(pacer, 20, kLive / 10, 0);
  const std::uint64_t unassisted = pacer.trigger_bytes();
  run_cycles(pacer, 1, kLive / 10, kWork / 2);
  EXPECT_LT(pacer.trigger_bytes(), unassisted - kLive / 20);
}

TEST(Pacer, StartsEarlyOnlyWhereThatSparesTheAssists) {
  Pacer pacer(100 * kLive, kLive);
  run_cycles(pacer, 20, kLive * 36 / 100, 0);
  EXPECT_NEAR(pacer.trigger_bytes(), 1.6 * kLive, 0.01 * kLive);
  run_cycles(pacer, 20, kLive * 36 / 100, kWork * 3 / 4);
  EXPECT_GT(pacer.trigger_bytes(), 1.8 * kLive);
}

TEST(Pacer, YoungCyclesDoNotRaiseTheStallForGood) {
  Pacer pacer(100 * kLive, kLive);
  run_cycles(pacer, 1, kLive / 10, 0);
  for (int cycle = 0; cycle < 100; ++cycle) {
    pacer.begin_young_marking(kLive, 0, kLive / 10, 0);
    pacer.note_request(kLive / 10);
    pacer.end_young_marking(kLive, 0);
  }
  EXPECT_TRUE(pacer.must_stall(5 * kLive / 2));
}

TEST(Pacer, AimsBelowTheUseAtWhichTheHeapLastFilled) {
  Pacer pacer(4 * kLive, kNoHeadroomBound);
  run_cycles(pacer, 1, 0, 0, kNoHeadroomBound);
  EXPECT_GT(pacer.goal_bytes(), 7 * kLive / 2);
  pacer.note_full(3 * kLive);
  run_cycles(pacer, 1, 0, 0, kNoHeadroomBound);
  EXPECT_LT(pacer.goal_bytes(), 3 * kLive);
}

TEST(Pacer, StartsNoCycleInANearlyFullHeap) {
  Pacer pacer(kLive + kLive / 20, kNoHeadroomBound);
  run_cycles(pacer, 1, 0, 0, kNoHeadroomBound);
  EXPECT_GT(pacer.trigger_bytes(), 2 * kLive);
}

}  // namespace
}  // namespace tare::gc
