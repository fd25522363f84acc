#include "harness/counters/counters.h"

#include <gtest/gtest.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

#include <latch>
#include <thread>

#include "runtime/base/errors.h"

namespace tare::counters {
namespace {

void fault_pages(std::size_t pages) {
  const auto page_bytes = static_cast<std::size_t>(getpagesize());
  void* memory =
      mmap(nullptr, pages * page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, pages * page_bytes, MADV_NOHUGEPAGE);
  for (std::size_t page = 0; page < pages; ++page) {
    static_cast<volatile char*>(memory)[page * page_bytes] = 1;
  }
  munmap(memory, pages * page_bytes);
}

TEST(Counters, CountEveryThreadAndOnlyTheRegion) {
  Counters counters(encode_all("page_faults"));
  std::latch begun(1);
  std::latch faulted(1);
  std::latch ended(1);
  std::thread([] { fault_pages(8000); }).join();
  std::jthread outlives_the_region([&] {
    begun.wait();
    fault_pages(1000);
    faulted.count_down();
    ended.wait();
  });
  counters.start();
  begun.count_down();
  std::thread([] { fault_pages(2000); }).join();
  fault_pages(4000);
  faulted.wait();
  counters.stop();
  ended.count_down();
  fault_pages(8000);

  const Metric faults = counters.metrics().at(0);
  if (!faults.value) GTEST_SKIP() << faults.reason;
  EXPECT_GE(*faults.value, 7000);
  EXPECT_LE(*faults.value, 7100);  // Starting a thread faults in a few pages of its own.
  EXPECT_EQ(faults.source, Source::kSoftware);
}

TEST(Counters, AreCountedOrNullWithACauseButNeverZero) {
  Counters counters(encode_all("instructions,cycles,instructions"));
  counters.start();
  fault_pages(1000);
  counters.stop();
  ASSERT_EQ(counters.metrics().size(), 2U);
  for (const Metric& metric : counters.metrics()) {
    EXPECT_EQ(metric.source, Source::kHardware);
    EXPECT_NE(metric.value.has_value(), !metric.reason.empty());
    EXPECT_NE(metric.value, 0.0);
  }
}

TEST(Encoding, GivesTheKernelsGenericEvents) {
  const std::vector<Encoding> all = encode_all(kDefaultNames);
  const std::vector<std::pair<std::uint32_t, std::uint64_t>> expected{
      {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
      {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_RESULT_MISS << 16},
      {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
      {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
      {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS}};
  ASSERT_EQ(all.size(), expected.size());
  for (std::size_t index = 0; index < all.size(); ++index) {
    EXPECT_EQ(std::pair(all[index].type, all[index].config), expected[index]) << all[index].name;
    EXPECT_FALSE(all[index].counts_kernel);
  }
}

TEST(Encoding, AMisspeltNameListsTheValidOnes) {
  try {
    encode_all("cycles,cache_mises");
    FAIL();
  } catch (const UsageError& error) {
    EXPECT_NE(std::string(error.what()).find("cache_mises"), std::string::npos);
    EXPECT_NE(error.fix().find(kDefaultNames), std::string::npos);
  }
}

TEST(Reading, IsScaledWhenMultiplexedAndNullWhenNeverRun) {
  const Encoding cycles = encode("cycles");
  const Reading first{.count = 50, .enabled_ns = 100, .running_ns = 100};
  const Metric shared = counted_between(cycles, first, {1050, 500, 200});
  EXPECT_EQ(shared.value, 4000);
  EXPECT_EQ(shared.note, "scaled up from 25% of the time");
  EXPECT_EQ(counted_between(cycles, first, {1050, 500, 500}).note, "");
  EXPECT_FALSE(counted_between(cycles, first, {50, 500, 100}).value);
}

TEST(Reading, AMissingPmuIsNotMistakenForAMissingPrivilege) {
  EXPECT_EQ(not_counted(encode("cycles"), EACCES, false).reason, "no hardware PMU: try --simulate");
  EXPECT_TRUE(not_counted(encode("cycles"), EACCES, true).reason.starts_with("not permitted"));
  EXPECT_TRUE(
      not_counted(encode("page_faults"), EACCES, false).reason.starts_with("not permitted"));
}

}  // namespace
}  // namespace tare::counters
