#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <latch>
#include <mutex>
#include <thread>

#include "runtime/base/affinity.h"
#include "tracers/compact/rseq_stand_in.h"
#include "tracers/compact/system.h"
#include "tracers/compact/testing/support.h"

namespace tare::compact {
namespace {

#ifdef __SANITIZE_THREAD__
constexpr int kSlowness = 4;
#else
constexpr int kSlowness = 1;
#endif

void expect_accounted(const Reader& reader, std::uint64_t emitted) {
  const Totals& totals = reader.totals();
  EXPECT_EQ(totals.readable_events + totals.aged_out_events + totals.lost_events, emitted);
}

using RingModule = BasicModule<Policy{.rings = true}>;

template <class M>
constexpr bool kIsRing = std::same_as<M, RingModule>;

// A budget that holds `bytes`, whichever CPUs write them.
template <class M>
std::uint64_t room_for(std::uint64_t bytes) {
  return bytes * (kIsRing<M> ? allowed_cpus().size() : 1);
}

template <class M>
class Stress : public testing::Test {};

using Modules = testing::Types<Module, CoarseModule, BasicModule<Policy{.non_temporal = true}>,
                               BasicModule<Policy{.layout = Layout::kTlv}>, RingModule>;
TYPED_TEST_SUITE(Stress, Modules);

// Even writers are in task context and odd ones on their CPUs. Each naps now and then, so that its
// page is taken back while it is about to write again.
TYPED_TEST(Stress, DumpsWhileWritersRunHaveNoTornEvent) {
  constexpr std::uint32_t kWriters = 6;
  TypeParam module({.budget_bytes = 64 * kKiB * std::max<std::size_t>(allowed_cpus().size(), 2)});
  std::atomic<bool> stop = false;
  std::atomic<std::uint64_t> emitted = 0;
  std::latch started(kWriters);
  run_threads(kWriters + 1, [&](std::uint32_t writer) {
    if (writer == kWriters) {
      started.wait();
      for (int dump = 0; dump < 30 / kSlowness; ++dump) {
        for (const auto& [who, numbers] : read_numbered(Reader(module))) {
          EXPECT_TRUE(who % 2 == 1 || kIsRing<TypeParam> || gap_free(numbers));
        }
      }
      stop = true;
      return;
    }
    Random random(1, writer);
    std::uint32_t number = 0;
    for (; number < 20'000 || !stop; ++number) {
      writer % 2 == 0 ? emit_numbered(module, writer, number)
                      : emit_numbered(module.on_cpu(), writer, number);
      if (number == 10'000) started.count_down();
      if (random.below(2000) == 0) std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    emitted += number;
  });
  const Reader reader(module);
  read_numbered(reader);
  expect_accounted(reader, emitted);
  EXPECT_EQ(reader.totals().lost_events, 0U);
  EXPECT_GT(reader.totals().aged_out_events, 0U);
}

TYPED_TEST(Stress, ThreadsThatShareCpusKeepEveryEvent) {
  constexpr std::uint32_t kEvents = 30'000 / kSlowness;
  TypeParam module({.budget_bytes = room_for<TypeParam>(16 * kMiB)});
  run_threads(6, [&](std::uint32_t writer) {
    ASSERT_TRUE(pin_to_nth_cpu(writer));
    for (std::uint32_t number = 0; number < kEvents; ++number) {
      emit_numbered(module.on_cpu(), writer, number);
      if (number % 1000 == writer) std::this_thread::sleep_for(std::chrono::microseconds(1));
    }
  });
  const Survivors survivors = read_numbered(Reader(module));
  ASSERT_EQ(survivors.size(), 6U);
  for (const auto& [writer, numbers] : survivors) {
    EXPECT_EQ(numbers.size(), kEvents);
    EXPECT_TRUE(gap_free(numbers));
  }
}

TYPED_TEST(Stress, SignalHandlersTraceInTheMiddleOfEvents) {
  constexpr std::uint32_t kSignals = 300;
  static TypeParam* module = nullptr;
  static std::atomic<std::uint32_t> handled;
  TypeParam owned({.budget_bytes = room_for<TypeParam>(kMiB)});
  module = &owned;
  handled = 0;
  struct sigaction action{};
  action.sa_handler = [](int) {
    emit_numbered(module->on_cpu(), 2, handled);
    emit_numbered(*module, 3, handled);
    ++handled;
  };
  sigaction(SIGUSR1, &action, nullptr);

  std::uint32_t number = 0;
  run_threads(1, [&](std::uint32_t) {
    const pthread_t target = pthread_self();
    std::jthread sender([target](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        pthread_kill(target, SIGUSR1);
        std::this_thread::sleep_for(std::chrono::microseconds(10));
      }
    });
    for (; handled < kSignals; ++number) {
      emit_numbered(owned, 0, number);
      emit_numbered(owned.on_cpu(), 1, number);
    }
  });
  const Reader reader(owned);
  const Survivors survivors = read_numbered(reader);
  EXPECT_TRUE(kIsRing<TypeParam> || gap_free(survivors.at(0)));
  EXPECT_EQ(survivors.at(0).back(), number - 1);
  expect_accounted(reader, 2 * (std::uint64_t{number} + handled));
  EXPECT_EQ(reader.totals().lost_events, 0U);
}

TYPED_TEST(Stress, ATaskKeepsItsOrderAsItMovesBetweenThreads) {
  TypeParam module({.budget_bytes = room_for<TypeParam>(4 * kMiB)});
  std::array<std::mutex, 2> running;
  std::array<std::uint32_t, 2> numbers{};
  run_threads(3, [&](std::uint32_t thread) {
    Random random(2, thread);
    for (int turn = 0; turn < 5000 / kSlowness; ++turn) {
      const std::uint32_t task = random.below(running.size());

      const std::scoped_lock lock(running[task]);
      set_task(task);
      for (int event = 0; event < 2; ++event) emit_numbered(module, task, numbers[task]++);
    }
  });
  const Reader reader(module);
  const Survivors survivors = read_numbered(reader);
  for (std::uint32_t task = 0; task < numbers.size(); ++task) {
    EXPECT_EQ(survivors.at(task).size(), numbers[task]);
    EXPECT_TRUE(gap_free(survivors.at(task)));
  }
  reader.read(Order::kByTime,
              [](const Record& record) { ASSERT_EQ(record.context_id, record.values[0].bits); });
}

TYPED_TEST(Stress, ATaskKeepsItsOrderWhenItComesBackToAThread) {
  TypeParam module({.budget_bytes = room_for<TypeParam>(kMiB)});
  std::uint32_t number = 0;
  const auto run_task = [&](std::uint32_t /*thread*/) {
    set_task(1);
    emit_numbered(module, 1, number++);
  };
  run_threads(1, [&](std::uint32_t) {
    for (int round = 0; round < 20; ++round) {
      run_task(0);
      run_threads(1, run_task);
    }
  });
  const std::vector<std::uint32_t> numbers = read_numbered(Reader(module)).at(1);
  EXPECT_EQ(numbers.size(), 40U);
  EXPECT_TRUE(gap_free(numbers));
}

// Threads come and go, and nap so that sweeps take their pages while others are in a sequence.
TEST(RseqStandIn, KeepsEveryEventWholeWithNoRestarts) {
  if (!kHasRseqSequences) GTEST_SKIP() << "this build has no rseq sequences";
  expect_child_ends(0, [] {
    use_rseq_stand_in();
    Module module({.budget_bytes = 48 * kKiB});
    ASSERT_TRUE(module.uses_rseq());
    constexpr std::uint32_t kEvents = 40'000;
    for (std::uint32_t round = 0; round < 3; ++round) {
      run_threads(6, [&](std::uint32_t thread) {
        Random random(round, thread);
        for (std::uint32_t number = 0; number < kEvents; ++number) {
          emit_numbered(module.on_cpu(), 6 * round + thread, number);
          if (random.below(5000) == 0) std::this_thread::sleep_for(std::chrono::microseconds(50));
        }
        EXPECT_LT(rseq_cpu(stand_in_area()), 6U);
      });
      const Reader reader(module);
      EXPECT_FALSE(read_numbered(reader).empty());
      expect_accounted(reader, (round + 1) * 6 * kEvents);
    }
  });
}

TEST(StressOfTheDepot, MoreWritersThanPagesAreAllAccountedFor) {
  Module module({.budget_bytes = 16 * kKiB});
  run_threads(16, [&](std::uint32_t writer) {
    for (std::uint32_t number = 0; number < 5000; ++number) {
      emit_numbered(module, writer, number);
      if (number % 100 == 0) std::this_thread::yield();
    }
  });
  const Reader reader(module);
  EXPECT_FALSE(read_numbered(reader).empty());
  expect_accounted(reader, 16 * 5000);
}

}  // namespace
}  // namespace tare::compact
