#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "runtime/base/clock.h"
#include "runtime/base/random.h"
#include "runtime/probes/probes.h"
#include "tare/workload.h"
#include "workloads/fibers/channel.h"
#include "workloads/fibers/runner.h"
#include "workloads/fibers/testing.h"
#include "workloads/fibers/timers.h"
#include "workloads/fibers/wait_group.h"

namespace tare::fibers::testing {
namespace {

TEST(Scheduler, HoldsManyFibersAtOnce) {
  WaitGroup arrived(kManyFibers);
  std::atomic<int> finished = 0;
  run(2, [&](TestFiber& self) {
    for (int index = 0; index < kManyFibers; ++index) {
      self.spawn([&](TestFiber& fiber) {
        arrived.done(fiber);
        arrived.wait(fiber);
        ++finished;
      });
    }
  });
  EXPECT_EQ(finished, kManyFibers);
}

TEST(Scheduler, IdleWorkersWakeAndSteal) {
  // No fiber gives up its worker until all three are running, so the last is taken from run-next.
  std::atomic<int> running = 0;
  const auto meet = [&](TestFiber& fiber) {
    ++running;
    for (; running < 3; std::this_thread::yield()) fiber.safepoint();
  };
  run(3, [&](TestFiber& self) {
    self.sleep_for(5 * kNsPerMs);
    self.spawn(meet);
    self.spawn(meet);
    meet(self);
  });
  EXPECT_EQ(running, 3);
}

TEST(Scheduler, AnIdleWorkerFiresTheTimerOfABusyOne) {
  std::atomic<bool> woken = false;
  run(2, [&](TestFiber& self) {
    self.spawn([&](TestFiber& fiber) {
      for (; !woken; std::this_thread::yield()) fiber.safepoint();
    });
    self.sleep_for(kNsPerMs);
    woken = true;
  });
  EXPECT_TRUE(woken);
}

TEST(Scheduler, FibersThatWakeEachOtherStarveNoQueueOrTimer) {
  Channel<int> ball;
  int others_finished = 0;
  run(1, [&](TestFiber& self) {
    self.spawn([&](TestFiber& /*fiber*/) { ++others_finished; });
    self.spawn([&](TestFiber& fiber) {
      fiber.yield();
      fiber.sleep_for(kNsPerMs);
      ++others_finished;
    });
    self.spawn([&](TestFiber& fiber) {
      while (ball.receive(fiber)) continue;
    });
    while (others_finished < 2) ball.send(self, 0);
    ball.close(self);
  });
  EXPECT_EQ(others_finished, 2);
}

TEST(Timers, FireInOrderOfDeadlineUnlessRemoved) {
  run(1, [](TestFiber& self) {
    constexpr std::size_t kCount = 200;
    Random random(1);
    Timers timers;
    Wait wait(self, /*contested=*/false);
    std::array<std::optional<Timers::Timer>, kCount> set;
    std::array<std::uint64_t, kCount> deadlines{};
    for (std::size_t index = 0; index < kCount; ++index) {
      deadlines[index] = random.below(100);
      set[index].emplace(timers, wait, deadlines[index]);
    }
    for (std::size_t index = 0; index < kCount; index += 3) {
      set[index].reset();
      deadlines[index] = kForever;
    }
    std::array<FiberCore*, kCount> due{};
    for (std::uint64_t now = 0; now < 100; ++now) {
      EXPECT_EQ(timers.claim_due(now, due), std::ranges::count(deadlines, now)) << now;
    }
    EXPECT_EQ(timers.earliest_ns(), kForever);
  });
}

TEST(Scheduler, KeepsAnArgumentAliveUntilItsFiberRuns) {
  std::uint64_t sum = 0;
  TestRuntime runtime;
  runtime.run(1, [&](TestFiber& self) {
    for (std::uint64_t value = 1; value <= 10; ++value) {
      self.spawn(make_box(self, value), [&](TestFiber& fiber, Root<Box>& box) {
        fiber.collect();
        sum += box->value;
      });
      self.collect();
    }
  });
  EXPECT_EQ(sum, 55U);
}

TEST(Scheduler, AFiberMayParkInsideACatchBlock) {
  std::atomic<int> rethrown = 0;
  run(3, [&](TestFiber& self) {
    for (int index = 0; index < 20; ++index) {
      self.spawn([&, index](TestFiber& fiber) {
        try {
          try {
            throw std::to_string(index);
          } catch (const std::string&) {
            for (int turn = 0; turn < 5; ++turn) fiber.yield();
            throw;
          }
        } catch (const std::string& own) {
          if (own == std::to_string(index)) ++rethrown;
        }
      });
    }
  });
  EXPECT_EQ(rethrown, 20);
}

TEST(Scheduler, AnExceptionUnwindsEveryFiberWhereverItWaits) {
  for (const std::size_t workers : {1, 3}) {
    const auto held = std::make_shared<int>();
    Channel<int> silent;
    Channel<int> unread;
    WaitGroup never(1);
    const auto wait_somehow = [&, held](TestFiber& fiber, Root<Box>& way) {
      const std::shared_ptr<int> in_frame = held;  // NOLINT(performance-unnecessary-copy-*)
      int value = 0;
      std::array cases{silent.receiving(value), unread.sending(value)};
      if (way->value == 0) silent.receive(fiber);
      if (way->value == 1) unread.send(fiber, 1);
      if (way->value == 2) never.wait(fiber);
      if (way->value == 3) fiber.sleep_for(3600 * kNsPerSecond);
      if (way->value == 4) select(fiber, cases, deadline_after(3600 * kNsPerSecond));
      while (way->value == 5) fiber.yield();
      ADD_FAILURE() << "way " << way->value << " returned";
    };
    const long before = held.use_count();
    const auto fail = [&](TestFiber& self) {
      for (int index = 0; index < 30; ++index) {
        self.spawn(make_box(self, index % 6), wait_somehow);
        if (index == 20) self.sleep_for(kNsPerMs);  // With one worker, the rest never start.
      }
      throw CheckFailure("wrong");
    };
    EXPECT_THROW(run(workers, fail), CheckFailure);
    EXPECT_EQ(held.use_count(), before);
  }
}

TEST(Scheduler, ReportsADeadlock) {
  for (const std::size_t workers : {1, 3}) {
    Channel<int> silent;
    const auto wait_for_nothing = [&](TestFiber& self) {
      self.spawn([&](TestFiber& fiber) { silent.receive(fiber); });
      self.sleep_for(kNsPerMs);
      silent.receive(self);
    };
    try {
      run(workers, wait_for_nothing);
      ADD_FAILURE() << "no deadlock";
    } catch (const Deadlock& deadlock) {
      EXPECT_STREQ(deadlock.what(),
                   "deadlock: every fiber is parked (2 of them) and no timer is set");
    }
  }
}

TEST(Scheduler, TellsTheCollectorOfEachMachineStack) {
  const auto expect_own_stack = [](TestFiber& fiber) {
    const std::span stack = fiber.stack().machine_stack;
    const auto* frame = static_cast<const std::byte*>(__builtin_frame_address(0));
    EXPECT_TRUE(frame >= stack.data() && frame < stack.data() + stack.size());
  };
  TestRuntime runtime;
  runtime.run(1, [&](TestFiber& self) {
    expect_own_stack(self);
    self.spawn(expect_own_stack);
  });
  EXPECT_TRUE(ThreadHeap(runtime.world, runtime.collector).stack().machine_stack.empty());
}

TEST(Runner, IdleFibersAreParkedWithTheirObjectsForTheWholeBody) {
  Settings settings(Runner::parameters({}));
  settings.set("idle_fibers", "30");
  const Runner runner(settings);
  EXPECT_EQ(runner.memory_needs({.live_bytes = 1}).live_bytes, 1U + 30 * 16);
  TestRuntime runtime;
  const Plugins<NullTracer, MovingCollector> plugins{runtime.tracer, runtime.collector,
                                                     runtime.world};
  std::vector<Box*> held;
  const auto find_objects = [&](TestFiber& self) {
    self.collect();
    held.clear();
    for (std::size_t index = 0; index < runtime.world.stacks().size(); ++index) {
      runtime.world.stacks()[index].for_each_slot([&](void** slot) {
        if (*slot != nullptr) held.push_back(static_cast<Box*>(*slot));
      });
    }
  };
  runner.run(plugins, find_objects);
  EXPECT_EQ(held.size(), 30U);
  const auto overwrite_one = [&](TestFiber& self) {
    find_objects(self);
    ++held.at(7)->value;
  };
  EXPECT_THROW(runner.run(plugins, overwrite_one), CheckFailure);
}

TEST(Scheduler, RefusesMisuse) {
  EXPECT_THROW(run(0, [](TestFiber& /*self*/) {}), std::invalid_argument);
  WaitGroup empty;
  EXPECT_THROW(run(1, [&](TestFiber& self) { empty.done(self); }), std::logic_error);
}

TEST(Scheduler, FiresTheTaskProbes) {
  using Hit = std::array<std::uint64_t, 3>;
  std::vector<Hit> hits;
  {
    const ProbeAttachment attachment(
        [](void* sink, const ProbeHit& hit) noexcept {
          static_cast<std::vector<Hit>*>(sink)->push_back(
              {static_cast<std::uint64_t>(hit.probe), hit.arguments[0], hit.arguments[1]});
        },
        &hits);
    run(1, [](TestFiber& self) {
      self.spawn([](TestFiber& /*fiber*/) {});
      self.yield();
    });
  }
  const auto hit = [](Probe probe, std::uint64_t first, std::uint64_t second = 0) {
    return Hit{static_cast<std::uint64_t>(probe), first, second};
  };
  using enum Probe;
  const std::vector expected{
      hit(rt__new__task, kNoTask, 1), hit(rt__taskq__insert, 0, 1), hit(rt__taskq__get, 0, 1),
      hit(rt__run__task, 1),          hit(rt__start__task, 1),      hit(rt__new__task, 1, 2),
      hit(rt__taskq__insert, 0, 2),   hit(rt__pause__task, 1),      hit(rt__taskq__insert, 0, 1),
      hit(rt__taskq__get, 0, 2),      hit(rt__run__task, 2),        hit(rt__start__task, 2),
      hit(rt__finish__task, 2),       hit(rt__pause__task, 2),      hit(rt__taskq__get, 0, 1),
      hit(rt__run__task, 1),          hit(rt__finish__task, 1),     hit(rt__pause__task, 1)};
  EXPECT_EQ(hits, expected);
}

}  // namespace
}  // namespace tare::fibers::testing
