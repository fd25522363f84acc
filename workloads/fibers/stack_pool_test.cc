#include "workloads/fibers/stack_pool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "runtime/base/kernel_files.h"
#include "runtime/base/units.h"
#include "workloads/fibers/sanitizers.h"

namespace tare::fibers {
namespace {

void overflow(Stack& stack) {
  *static_cast<volatile std::byte*>(stack.memory.data() - 1) = std::byte{1};
}

TEST(StackPool, ReusesStacks) {
  StackPool pool(16 * kKiB);
  Stack& first = pool.acquire();
  EXPECT_NE(pool.acquire().memory.data(), first.memory.data());
  pool.release(first);
  EXPECT_EQ(&pool.acquire(), &first);
}

TEST(StackPoolDeathTest, AnOverflowFaults) {
  for (const Guard best : {Guard::kRegion, Guard::kProtected}) {
    StackPool pool(16 * kKiB, best);
    Stack& stack = pool.acquire();
    std::ranges::fill(stack.memory, std::byte{1});
    EXPECT_DEATH(overflow(stack), "");
  }
}

TEST(StackPoolDeathTest, AnUnguardedOverflowIsFoundOnRelease) {
  StackPool pool(16 * kKiB, Guard::kChecked);
  Stack& stack = pool.acquire();
  overflow(stack);
  EXPECT_DEATH(pool.release(stack), "overflowed its stack");
}

TEST(StackPool, WithoutGuardRegionsLeavesHalfOfTheMappings) {
#ifdef TARE_TSAN
  GTEST_SKIP() << "ThreadSanitizer makes mappings of its own for each of ours";
#endif
  const std::uint64_t limit = number_in_file("/proc/sys/vm/max_map_count").value();
  StackPool pool(16 * kKiB, Guard::kProtected);
  std::uint64_t guarded = 0;
  for (int index = 0; index < 100'000; ++index) {
    if (pool.acquire().guard == Guard::kProtected) ++guarded;
  }
  EXPECT_GE(guarded, std::min<std::uint64_t>(100'000, limit / 5));
  EXPECT_LT(count_own_mappings(), limit * 6 / 10);
}

}  // namespace
}  // namespace tare::fibers
