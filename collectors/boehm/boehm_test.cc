// What is particular to this adapter. The conformance suite holds it to the contract.
#include <gtest/gtest.h>
#include <unistd.h>

#include <deque>
#include <set>
#include <thread>

#include "collectors/boehm/boehm_collector.h"
#include "workloads/fibers/channel.h"
#include "workloads/fibers/testing.h"

namespace tare {
namespace {

using BoehmHeap = Heap<BoehmCollector>;
using BoehmFiber = fibers::Fiber<NullTracer, BoehmCollector>;
using BoehmRuntime = fibers::testing::TestRuntime<BoehmCollector>;

// Its pointer is its last word, which the library's usual kind of object wouldn't scan.
struct Cell {
  std::uint64_t value;
  Ptr<Cell> next;
  static constexpr PointerMask pointers() { return pointers_at({offsetof(Cell, next)}); }
};

Cell* make_list(BoehmHeap& heap, std::uint64_t length, std::uint64_t value) {
  Root<Cell> list(heap);
  while (length-- != 0) {
    Cell* cell = make<Cell>(heap);
    cell->value = value;
    heap.store(cell, cell->next, list.get());
    list.set(cell);
  }
  return list.get();
}

std::uint64_t sum_of(BoehmHeap& heap, Cell* cell) {
  std::uint64_t sum = 0;
  for (; cell != nullptr; cell = heap.load(cell->next)) sum += cell->value;
  return sum;
}

// So that a stale word on the stack can't keep a long list alive for the next test.
void take_apart(BoehmHeap& heap, Cell* cell) {
  while (cell != nullptr) {
    Cell* next = heap.load(cell->next);
    heap.store(cell, cell->next, nullptr);
    cell = next;
  }
}

// Overwrites whatever was wrongly freed.
void collect_and_reuse(BoehmHeap& heap) {
  heap.collect();
  for (int round = 0; round < 300; ++round) make_list(heap, 1000, 0);
}

TEST(Boehm, KeepsWhatOnlyAParkedOrUnstartedFiberHolds) {
  constexpr std::uint64_t kFibers = 20'000;  // More roots than the library's mark stack holds.
  BoehmRuntime runtime({.cpus = 2});
  fibers::Channel<int> gate;
  std::uint64_t total = 0;
  runtime.run(1, [&](BoehmFiber& first) {
    for (std::uint64_t index = 0; index < kFibers; ++index) {
      first.spawn(make_list(first, 3, 1), [&](BoehmFiber& self, Root<Cell>& argument) {
        const Root own(self, make_list(self, 4, 1));
        gate.receive(self);
        total += sum_of(self, argument.get()) + sum_of(self, own.get());
      });
    }
    collect_and_reuse(first);
    first.sleep_for(1);
    collect_and_reuse(first);
    gate.close(first);
  });
  EXPECT_EQ(total, 7 * kFibers);
}

TEST(Boehm, StopsThreadsInTheMiddleOfSwitching) {
  BoehmRuntime runtime({.cpus = 2});
  std::atomic<bool> done{false};
  const std::jthread collecting([&] {
    ThreadHeap heap(runtime.world, runtime.collector);
    for (int cycle = 0; cycle < 100; ++cycle) {
      heap.collect();
      usleep(100);
    }
    done = true;
  });
  runtime.run(2, [&](BoehmFiber& first) {
    for (std::uint64_t name = 1; name <= 8; ++name) {
      first.spawn([&done, name](BoehmFiber& self) {
        while (!done) {
          const Root list(self, make_list(self, 5, name));
          for (int turn = 0; turn < 10; ++turn) self.yield();
          ASSERT_EQ(sum_of(self, list.get()), 5 * name);
        }
      });
    }
  });
}

TEST(Boehm, KeepsGlobalsAndTheRootsOfABlockedThread) {
  BoehmRuntime runtime({.cpus = 2});
  ThreadHeap heap(runtime.world, runtime.collector);
  const Root local(heap, make_list(heap, 10, 3));
  std::deque<Global<Cell>> globals;
  std::deque<Root<Cell>> off_the_stack;
  for (int index = 0; index < 100; ++index) {
    globals.emplace_back(heap, make_list(heap, 10, 1));
    off_the_stack.emplace_back(heap, make_list(heap, 10, 2));
  }
  {
    const BlockingRegion waiting(heap.thread());
    const std::jthread other([&] {
      ThreadHeap theirs(runtime.world, runtime.collector);
      collect_and_reuse(theirs);
    });
  }
  EXPECT_EQ(sum_of(heap, local.get()), 30U);
  for (const auto& global : globals) EXPECT_EQ(sum_of(heap, global.get(heap)), 10U);
  for (; !off_the_stack.empty(); off_the_stack.pop_back()) {
    EXPECT_EQ(sum_of(heap, off_the_stack.back().get()), 20U);
  }
}

TEST(Boehm, CollectsAsOftenAsTheHeadroomSays) {
  for (const unsigned percent : {50U, 400U}) {
    BoehmRuntime runtime({.headroom_percent = percent, .cpus = 2});
    ThreadHeap heap(runtime.world, runtime.collector);
    const Root live(heap, make_list(heap, 8 * kMiB / sizeof(Cell), 1));
    heap.collect();
    EXPECT_TRUE(runtime.world.pauses().back().reported);
    const std::size_t before = runtime.world.pauses().size();
    for (std::uint64_t bytes = 0; bytes < 130 * kMiB; bytes += 4096) make_list(heap, 256, 1);
    EXPECT_NEAR(runtime.world.pauses().size() - before, 130.0 / 8 * 100 / percent,
                1 + 100.0 / percent);
    take_apart(heap, live.get());
  }
}

TEST(Boehm, DoesNotTakeBlocksWithAFewSurvivorsForLiveData) {
  BoehmRuntime runtime({.headroom_percent = 400, .cpus = 2});
  ThreadHeap heap(runtime.world, runtime.collector);
  heap.collect();
  const std::uint64_t left_over = runtime.collector.usage().live_bytes;
  Root<Cell> list(heap);
  std::uint64_t kept_bytes = 0;
  while (runtime.collector.usage().live_bytes == left_over) {
    for (int count = 0; count < 1000; ++count, kept_bytes += sizeof(Cell)) {
      make_list(heap, 3, 0);
      Cell* cell = make<Cell>(heap);
      heap.store(cell, cell->next, list.get());
      list.set(cell);
    }
  }
  const auto expected = static_cast<double>(left_over + kept_bytes);
  EXPECT_NEAR(runtime.collector.usage().live_bytes, expected, expected / 2);
  take_apart(heap, list.get());
}

TEST(Boehm, ReusesTheRoomBetweenPointerFreeSurvivors) {
  using fibers::testing::Box;
  BoehmRuntime runtime({.cpus = 2});
  ThreadHeap heap(runtime.world, runtime.collector);
  const auto block_of = [](const Box* box) { return reinterpret_cast<std::uintptr_t>(box) / 4096; };
  const Root kept(heap, make_array<Ptr<Box>>(heap, 1000));
  std::set<std::uintptr_t> blocks;
  for (std::size_t index = 0; index < 10 * kept->size; ++index) {
    Box* box = make<Box>(heap);
    heap.store(kept.get(), (*kept)[index / 10], box);
    blocks.insert(block_of(box));
  }
  heap.collect();
  std::size_t reused = 0;
  for (int count = 0; count < 9000; ++count) reused += blocks.count(block_of(make<Box>(heap)));
  EXPECT_GT(reused, 8000U);
}

TEST(Boehm, UsesItsLimitFreelyAndSurvivesReachingIt) {
  constexpr std::uint64_t kLimit = 24 * kMiB;
  BoehmRuntime runtime({.heap_limit_bytes = kLimit, .cpus = 2});
  ThreadHeap heap(runtime.world, runtime.collector);
  heap.collect();  // A stale word on the stack may keep something of an earlier test's.
  const std::uint64_t room = (kLimit * 88 / 100 - runtime.collector.usage().live_bytes) / 4096;
  for (std::uint64_t block = 0; block < 4 * room; ++block) make_list(heap, 256, 1);
  EXPECT_EQ(runtime.world.pauses().size(), 1U + 3);
  EXPECT_THROW(make_array<char>(heap, kLimit), OutOfMemory);

  const Root lists(heap, make_array<Ptr<Cell>>(heap, kLimit / 4096));
  std::size_t count = 0;
  const auto fill = [&] {
    for (; count < lists->size; ++count) {
      Cell* list = make_list(heap, 256, 1);
      heap.store(lists.get(), (*lists)[count], list);
    }
  };
  EXPECT_THROW(fill(), OutOfMemory);
  EXPECT_GT(count, room);
  std::jthread([&] { const ThreadHeap newcomer(runtime.world, runtime.collector); }).join();
  while (count != 0) heap.store(lists.get(), (*lists)[--count], nullptr);
  Cell* list = make_list(heap, 500'000, 1);
  EXPECT_EQ(sum_of(heap, list), 500'000U);
  take_apart(heap, list);
}

TEST(Boehm, RefusesASecondCollectorAtOnce) {
  const BoehmRuntime runtime;
  EXPECT_THROW(BoehmRuntime(), std::logic_error);
}

}  // namespace
}  // namespace tare
