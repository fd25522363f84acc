#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "runtime/base/affinity.h"
#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

template <Policy kPolicy>
void expect_batches_read_back(bool on_cpu) {
  BasicModule<kPolicy> module({});
  Random random(9);
  Lines expected;
  run_threads(1, [&](std::uint32_t) {
    ASSERT_TRUE(pin_to_nth_cpu(0));
    for (int round = 0; round < 200; ++round) {
      Lines words(random.below(100));
      for (std::string& word : words) {
        word.assign(random.below(random.below(50) == 0 ? 3000 : 30),
                    static_cast<char>('a' + random.below(26)));
        expected.push_back(std::to_string(round) + " " + word);
      }
      if (on_cpu) {
        TARE_TRACE_EACH(module.on_cpu(), word, words, "{} {}", round, word);
      } else {
        TARE_TRACE_EACH(module, word, words, "{} {}", round, word);
      }
    }
  });
  const Reader reader(module);
  EXPECT_EQ(messages(reader), expected);
  Record previous;
  std::uint64_t round = ~0ULL;
  std::size_t shared = 0;
  reader.read(Order::kByTime, [&](const Record& record) {
    const bool starts_batch = std::exchange(round, record.values[0].bits) != record.values[0].bits;
    EXPECT_TRUE(!record.shares_time || (!starts_batch && record.utc_ns == previous.utc_ns));
    shared += record.shares_time;
    previous = record;
  });
  EXPECT_GT(shared, expected.size() * 8 / 10);
}

TEST(Trace, BatchesReadBackAndSayWhichEventsShareATime) {
  for (const bool on_cpu : {false, true}) {
    expect_batches_read_back<Policy{}>(on_cpu);
    expect_batches_read_back<Policy{.coarse = true, .layout = Layout::kTlv}>(on_cpu);
  }
}

TEST(Stress, BatchesOfThreadsThatShareCpusAreWhole) {
  Module module({.budget_bytes = 16 * kMiB});
  run_threads(6, [&](std::uint32_t writer) {
    for (std::uint32_t number = 0; number < 30'000;) {
      auto batch = module.on_cpu().batch();
      for (const std::uint32_t end = number + 30; number < end; ++number)
        emit_numbered(batch, writer, number);
    }
  });
  for (auto [writer, numbers] : read_numbered(Reader(module))) {
    std::ranges::sort(numbers);
    EXPECT_EQ(numbers.size(), 30'000U);
    EXPECT_TRUE(gap_free(numbers));
  }
}

}  // namespace
}  // namespace tare::compact
