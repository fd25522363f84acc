// Each test hides a pointer at every step of a marking that it drives itself.

#include <deque>
#include <functional>
#include <thread>

#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/heap/test_heap.h"

namespace tare::testing {
namespace {

using Gc = ConcurrentCollector;

constexpr std::uint64_t kChain = 40;
constexpr std::uint64_t kPrize = 777;

// A running task and a parked one. A chain of links, slow to mark, leads to `holder`.
struct Scene : TestHeap<Gc> {
  Scene() {
    heap.enter(thread);
    prepend_links(heap, chain, kChain);
    holder = chain.get();
    while (heap.load(holder->next) != nullptr) holder = heap.load(holder->next);
    prize = make_link(heap, kPrize);
  }
  ~Scene() { heap.leave(); }

  bool step() { return collector.step(thread.mutator); }
  void as_other_task(const std::function<void()>& body) {
    heap.leave();
    other.enter(thread);
    body();
    other.leave();
    heap.enter(thread);
  }

  HeapThread<Gc> thread{world, collector};
  Heap<Gc> heap{world};
  Heap<Gc> other{world};
  Root<Link> chain{heap};
  Root<Link> mine{heap};
  Root<Link> theirs{other};
  std::optional<Global<Link>> global;
  Link* holder = nullptr;
  Link* prize = nullptr;
};

using Action = std::function<void(Scene&)>;

void expect_prize_survives(const Action& place, const Action& hide) {
  for (int steps = 1;; ++steps) {
    Scene scene;
    place(scene);
    bool marking = true;
    for (int step = 0; step < steps && marking; ++step) marking = scene.step();
    if (!marking) {
      EXPECT_GT(steps, 3);
      return;
    }
    hide(scene);
    while (scene.step()) {
    }
    scene.heap.collect();
    ASSERT_EQ(scene.prize->value, kPrize) << "hidden after " << steps << " steps";
  }
}

void place_in_holder(Scene& scene) {
  scene.heap.store(scene.holder, scene.holder->next, scene.prize);
}
void clear_holder(Scene& scene) { scene.heap.store(scene.holder, scene.holder->next, nullptr); }

TEST(Barrier, FromAnObjectToAScannedStack) {
  expect_prize_survives(place_in_holder, [](Scene& scene) {
    scene.mine.set(scene.heap.load(scene.holder->next));
    clear_holder(scene);
  });
}

TEST(Barrier, FromAnObjectToANewOne) {
  expect_prize_survives(place_in_holder, [](Scene& scene) {
    scene.mine.set(make_link(scene.heap, 0));
    scene.heap.store(scene.mine.get(), scene.mine->next, scene.heap.load(scene.holder->next));
    clear_holder(scene);
  });
}

TEST(Barrier, OverwrittenByABulkCopy) {
  expect_prize_survives(place_in_holder, [](Scene& scene) {
    scene.mine.set(scene.heap.load(scene.holder->next));
    scene.heap.copy(scene.holder, &scene.holder->next, &scene.prize->next, 1);
  });
}

TEST(Barrier, LeftInTheBufferOfAThreadThatExits) {
  expect_prize_survives(place_in_holder, [](Scene& scene) {
    scene.mine.set(scene.heap.load(scene.holder->next));
    const BlockingRegion waiting(scene.thread.thread);
    std::thread([&] {
      ThreadHeap heap(scene.world, scene.collector);
      heap.store(scene.holder, scene.holder->next, nullptr);
    }).join();
  });
}

TEST(Barrier, TakenFromAGlobalThatIsThenDestroyed) {
  expect_prize_survives([](Scene& scene) { scene.global.emplace(scene.heap, scene.prize); },
                        [](Scene& scene) {
                          scene.mine.set(scene.global->get(scene.heap));
                          scene.global.reset();
                        });
}

// Stacks are scanned from the last, so the idle ones keep the markers from the prize's for a while.
void expect_parked_prize_survives(const Action& hide) {
  expect_prize_survives(
      [](Scene& scene) {
        scene.theirs.set(scene.prize);
        for (int idle = 0; idle < 300; ++idle) scene.world.stacks().acquire();
      },
      hide);
}

TEST(Barrier, TakenFromAParkedTask) {
  expect_parked_prize_survives([](Scene& scene) {
    scene.mine.set(static_cast<Link*>(scene.heap.load_root(scene.theirs.slot())));
    scene.heap.store_root(scene.theirs.slot(), nullptr);
  });
}

TEST(Barrier, StoredAndDroppedByATaskThatResumes) {
  expect_parked_prize_survives([](Scene& scene) {
    scene.mine.set(make_link(scene.heap, 0));
    Link* black = scene.mine.get();
    scene.as_other_task([&] {
      scene.other.store(black, black->next, scene.theirs.get());
      scene.theirs.set(nullptr);
    });
  });
}

TEST(VerifierDeathTest, NamesAnObjectHiddenWithoutTheBarrierAndItsParent) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto skip_the_barrier = [] {
    Scene scene;
    place_in_holder(scene);
    scene.step();
    scene.mine.set(make_link(scene.heap, 0));
    scene.mine->next = std::exchange(scene.holder->next, {});
    while (scene.step()) {
    }
  };
  EXPECT_DEATH(skip_the_barrier(),
               "object 0x.* was not marked; its parent is object 0x.* of 16 bytes, at offset 0");
}

TEST(Cycle, AnObjectMadeDuringMarkingLastsOneCycleAndIsNotCountedLive) {
  Scene scene;
  scene.step();
  const Link* garbage = make_link(scene.heap, kPrize);
  while (scene.step()) {
  }
  EXPECT_EQ(scene.collector.usage().live_bytes, kChain * sizeof(Link));
  scene.step();  // Finishes the sweep.
  EXPECT_EQ(garbage->value, kPrize);
  scene.heap.collect();
  EXPECT_NE(garbage->value, kPrize);
}

TEST(Cycle, TakesTwoPauses) {
  Scene scene;
  scene.heap.collect();
  const std::vector<PauseRecord> pauses = scene.world.pauses();
  ASSERT_EQ(pauses.size(), 2U);
  EXPECT_EQ(pauses[0].kind, "mark-start");
  EXPECT_EQ(pauses[1].kind, "mark-end");
}

TEST(Cycle, BackgroundThreadsFinishItWhileTheMutatorIsBlocked) {
  TestHeap<Gc> test;
  ThreadHeap heap(test.world, test.collector);
  Root<Link> list(heap);
  while (test.world.pauses().empty()) prepend_links(heap, list, 1);
  const BlockingRegion waiting(heap.thread());
  gc::await_briefly([&] { return test.world.pauses().size() == 2; });
  EXPECT_GT(test.collector.usage().live_bytes, kMiB);
}

TEST(Cycle, KeepsTheRootsOfAHundredThousandParkedTasks) {
  constexpr std::uint64_t kTasks = 100'000;
  TestHeap<Gc> test;
  ThreadHeap heap(test.world, test.collector);
  std::deque<Heap<Gc>> tasks;
  for (std::uint64_t index = 0; index < kTasks; ++index) {
    void** argument = &tasks.emplace_back(test.world).stack().argument.object;
    heap.store_root(argument, make_link(heap, index));
  }
  heap.collect();
  EXPECT_EQ(test.collector.usage().live_bytes, kTasks * sizeof(Link));
  for (Heap<Gc>& task : tasks) heap.store_root(&task.stack().argument.object, nullptr);
}

}  // namespace
}  // namespace tare::testing
