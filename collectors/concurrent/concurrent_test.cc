// Each test hides a pointer at every step of a marking that it drives itself.

#include <deque>
#include <functional>
#include <thread>

#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/heap/test_heap.h"
#include "tare/finalizers.h"
#include "tare/weak.h"

namespace tare::testing {
namespace {

using Gc = ConcurrentCollector;

constexpr std::uint64_t kChain = 40;
constexpr std::uint64_t kPrize = 777;

// A running task and a parked one. A chain of links, slow to mark, leads to `holder`.
struct Scene : TestHeap<Gc> {
  explicit Scene(const char* barrier = "hybrid") : TestHeap({.cpus = 2}, {{"barrier", barrier}}) {
    heap.enter(thread);
    prepend_links(heap, chain, kChain);
    holder = chain.get();
    while (heap.load(holder->next) != nullptr) holder = heap.load(holder->next);
    make<Link>(heap);  // Garbage, so that the verifier can't take the prize for the chain's end.
    prize = make_link(heap, kPrize);
  }
  ~Scene() { heap.leave(); }

  bool step() { return collector.step(thread.mutator); }
  void finish_marking() {
    while (step()) {
    }
  }
  void watch_prize() {
    mine.set(prize);
    weak.set(make_weak(heap, prize));
    mine.set(nullptr);
    add_finalizer(heap, prize, [this](Heap<Gc>& /*heap*/, const Root<Link>& link) {
      ++finalized;
      mine.set(link.get());
    });
  }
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
  Root<Weak<Link>> weak{heap};
  int finalized = 0;
  Link* holder = nullptr;
  Link* prize = nullptr;
};

using Action = std::function<void(Scene&)>;

// Runs `body` on a new scene after each number of steps that leaves its marking unfinished.
void at_every_step(const Action& prepare, const Action& body) {
  for (const char* barrier : {"hybrid", "insertion"}) {
    for (int steps = 1;; ++steps) {
      SCOPED_TRACE(std::string(barrier) + " barrier, step " + std::to_string(steps));
      Scene scene(barrier);
      prepare(scene);
      bool marking = true;
      for (int step = 0; step < steps && marking; ++step) marking = scene.step();
      if (!marking) {
        EXPECT_GT(steps, 3);
        break;
      }
      body(scene);
    }
  }
}

void expect_prize_survives(const Action& place, const Action& hide) {
  at_every_step(place, [&](Scene& scene) {
    hide(scene);
    scene.finish_marking();
    scene.heap.collect();
    EXPECT_EQ(scene.prize->value, kPrize);
  });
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

// Between "mark-start" and the handshake that follows it, a running task's stack is grey. The
// thread that took the pause is held there, by its probe, while this one drops a pointer.
TEST(Barrier, StoredAndDroppedByAGreyStack) {
  enum Stage : std::uint8_t { kRunning, kPaused, kHidden };
  std::atomic<Stage> stage{kRunning};
  const ProbeAttachment attachment(
      [](void* shared, const ProbeHit& hit) noexcept {
        auto& now = *static_cast<std::atomic<Stage>*>(shared);
        if (hit.probe != Probe::gc__pause__end || now != kRunning) return;
        now = kPaused;
        gc::await_briefly([&] { return now == kHidden; });
      },
      &stage);
  Scene scene;
  scene.mine.set(scene.prize);
  std::thread starter([&] {
    ThreadHeap heap(scene.world, scene.collector);
    scene.collector.step(heap.mutator());
  });
  while_blocked(scene.thread.thread, [&] { gc::await_briefly([&] { return stage == kPaused; }); });
  Link* black = make_link(scene.heap, 0);
  scene.heap.store(black, black->next, scene.prize);
  scene.mine.set(black);
  stage = kHidden;
  while_blocked(scene.thread.thread, [&] { starter.join(); });
  scene.heap.collect();
  EXPECT_EQ(scene.prize->value, kPrize);
}

TEST(Barrier, MovedToTheScannedStackOfATaskThatParks) {
  expect_prize_survives(place_in_holder, [](Scene& scene) {
    scene.as_other_task([&] { scene.theirs.set(scene.other.load(scene.holder->next)); });
    clear_holder(scene);
  });
}

TEST(Barrier, OnlyTheHybridKeepsWhatAStoreOverwrites) {
  for (const bool hybrid : {true, false}) {
    Scene scene(hybrid ? "hybrid" : "insertion");
    place_in_holder(scene);
    scene.step();
    clear_holder(scene);
    scene.finish_marking();
    EXPECT_EQ(scene.collector.usage().live_bytes, (kChain + (hybrid ? 1 : 0)) * sizeof(Link));
  }
}

TEST(Barrier, OnAPointerPastTheEndMarksNoFreeSlotAtAnyStep) {
  at_every_step(place_in_holder, [](Scene& scene) {
    for (Link* value : {scene.prize + 1, scene.prize + 1000, scene.prize}) {
      scene.heap.store(scene.holder, scene.holder->next, value);
    }
    scene.finish_marking();
    scene.heap.collect();
    EXPECT_EQ(scene.collector.usage().live_bytes, (kChain + 1) * sizeof(Link));
  });
}

TEST(Barrier, OnAPointerPastTheEndRevivesNothingOnceTracingHasEnded) {
  Scene scene;
  scene.mine.set(scene.prize);
  Link* neighbour = make_link(scene.heap, kPrize);
  ASSERT_EQ(neighbour, scene.prize + 1);
  scene.weak.set(make_weak(scene.heap, neighbour));
  while (scene.world.pause_count() < 2) scene.step();
  for (Link* value : {scene.prize + 1, scene.prize}) {
    scene.heap.store(scene.holder, scene.holder->next, value);
  }
  scene.finish_marking();
  scene.step();  // Finishes the sweep.
  EXPECT_NE(neighbour->value, kPrize);
  EXPECT_EQ(load_weak(scene.heap, scene.weak.get()), nullptr);
}

TEST(WeakRead, EitherSavesItsTargetOrSeesNullAtEveryStep) {
  int saved = 0;
  int refused = 0;
  at_every_step(&Scene::watch_prize, [&](Scene& scene) {
    Link* seen = load_weak(scene.heap, scene.weak.get());
    ++(seen != nullptr ? saved : refused);
    scene.mine.set(seen);
    scene.finish_marking();
    EXPECT_EQ(load_weak(scene.heap, scene.weak.get()), seen);
    EXPECT_EQ(run_finalizers(scene.heap), seen == nullptr ? 1U : 0U);
    scene.heap.collect();
    EXPECT_EQ(scene.prize->value, kPrize);
  });
  EXPECT_GT(saved, 0);
  EXPECT_GT(refused, 0);
}

TEST(Finalizer, MayResurrectItsObjectAtEveryStepOfALaterCycle) {
  expect_prize_survives(
      [](Scene& scene) {
        scene.watch_prize();
        scene.finish_marking();
        for (int idle = 0; idle < 300; ++idle) scene.world.stacks().acquire();
      },
      [](Scene& scene) { EXPECT_EQ(run_finalizers(scene.heap), 1U); });
}

TEST(Finalizer, AddedAtAnyStepSparesAnObjectThatIsKept) {
  at_every_step(place_in_holder, [](Scene& scene) {
    scene.watch_prize();
    scene.finish_marking();
    scene.heap.collect();
    EXPECT_EQ(run_finalizers(scene.heap), 0U);
    EXPECT_EQ(load_weak(scene.heap, scene.weak.get()), scene.prize);
  });
}

TEST(Cycle, VisitsTablesOfReferencesBetweenItsPausesAFewAtATime) {
  constexpr std::size_t kObjects = 6400;
  Scene scene;
  for (std::size_t index = 0; index < kObjects; ++index) {
    add_finalizer(scene.heap, make_link(scene.heap, 0), [](Heap<Gc>&, const Root<Link>&) {});
  }
  while (scene.world.pauses().size() < 2) scene.step();
  std::size_t steps = 0;
  while (scene.step()) ++steps;
  EXPECT_GE(steps, kObjects / 64);
  EXPECT_EQ(scene.world.pauses().back().kind, "references-end");
  EXPECT_EQ(run_finalizers(scene.heap), kObjects);
}

TEST(Cycle, ScansALargeArrayAPieceAtATime) {
  Scene scene;
  const Root links(scene.heap, make_array<Ptr<Link>>(scene.heap, 2 * kMiB / kWordBytes));
  scene.heap.collect();  // Ends the cycle that the array began.
  std::size_t steps = 0;
  while (scene.step()) ++steps;
  EXPECT_GE(steps, 2 * kMiB / (16 << 10));
}

TEST(Cycle, AllocatingOverAFullyLiveHeapNeverSweepsItAllAtOnce) {
  // Under so high a limit, no cycle starts that a background thread would join.
  AttachedHeap<Gc> heap({.heap_limit_bytes = 1024 * kMiB}, {{"verify", "off"}});
  const Root<Array<char>> ballast(heap, make_array<char>(heap, 256 * kMiB));
  while (heap.collector.step(heap.mutator())) {
  }
  bool ended = false;
  const ProbeAttachment attachment(
      [](void* flag, const ProbeHit& hit) noexcept {
        if (hit.probe == Probe::gc__sweep_end) *static_cast<bool*>(flag) = true;
      },
      &ended);
  make<Link>(heap);
  EXPECT_FALSE(ended);
}

TEST(Cycle, OneHugeAllocationIsNotLeftAllTheMarking) {
  AttachedHeap<Gc> heap({.cpus = 2}, {{"verify", "off"}});
  Root<Link> list(heap);
  prepend_links(heap, list, 100'000);
  heap.collector.step(heap.mutator());
  const Root huge(heap, make_array<char>(heap, 256 * kMiB));
  for (int index = 0; index < 1000; ++index) make<Link>(heap);
  EXPECT_EQ(heap.world.pauses().size(), 1U);
  EXPECT_EQ(heap.metric("gc_allocation_stalls"), 0);
  make_array<char>(heap, 256 * kMiB);
  EXPECT_EQ(heap.metric("gc_allocation_stalls"), 1);
}

TEST(Cycle, TheLongestDelayCoversCollectionsForAFullHeap) {
  AttachedHeap<Gc> heap({.heap_limit_bytes = 4 * kMiB});
  const Root ballast(heap, make_array<char>(heap, 119 * gc::kPageBytes - 2 * kWordBytes));
  heap.collect();
  make_array<char>(heap, gc::kPageBytes - 2 * kWordBytes);
  heap.collector.start_timing();
  make_array<char>(heap, gc::kPageBytes - 2 * kWordBytes);
  ASSERT_EQ(heap.metric("gc_cycles"), 1);
  EXPECT_GT(heap.metric("gc_longest_delay_ns"), 0);
}

TEST(VerifierDeathTest, NamesTheEndOfAStructThatWasFreedAndAWeakReferenceToOne) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Scene scene;
  scene.weak.set(make_weak(scene.heap, scene.holder));
  scene.heap.collect();
  EXPECT_DEATH((scene.mine.set(scene.prize + 1), scene.heap.collect()), "is free.*a root");
  EXPECT_DEATH((scene.weak->target = scene.prize, scene.heap.collect()),
               "is free.*a weak reference");
}

TEST(VerifierDeathTest, NamesAnObjectThatWasStoredAfterItWasFreed) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto forget_a_root = [] {
    AttachedHeap<Gc> heap({}, {{"verify", "safepoints"}});
    Link* first = make<Link>(heap);
    const Root second(heap, make<Link>(heap));
    heap.store(second.get(), second->next, first);
    heap.safepoint();
  };
  EXPECT_DEATH(forget_a_root(), "is free: it was freed.*; its parent is object 0x");
}

TEST(VerifierDeathTest, NamesAnObjectHiddenWithoutTheBarrierAndItsParent) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto skip_the_barrier = [] {
    Scene scene;
    place_in_holder(scene);
    scene.step();
    scene.mine.set(make_link(scene.heap, 0));
    scene.mine->next = std::exchange(scene.holder->next, {});
    scene.finish_marking();
  };
  EXPECT_DEATH(skip_the_barrier(),
               "object 0x.* was not marked; its parent is object 0x.* of 16 bytes, at offset 0");
}

TEST(Cycle, AnObjectMadeDuringMarkingLastsOneCycleAndIsNotCountedLive) {
  Scene scene;
  scene.step();
  const Link* garbage = make_link(scene.heap, kPrize);
  scene.finish_marking();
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
  AttachedHeap<Gc> heap;
  Root<Link> list(heap);
  while (heap.world.pauses().empty()) prepend_links(heap, list, 1);
  const BlockingRegion waiting(heap.thread());
  gc::await_briefly([&] { return heap.world.pauses().size() == 2; });
  EXPECT_GT(heap.collector.usage().live_bytes, kMiB);
}

TEST(Cycle, IsPutOffWhileAnotherThreadWouldKeepItsPauseWaiting) {
  AttachedHeap<Gc> heap({.heap_limit_bytes = 64 * kMiB, .cpus = 2}, {{"verify", "off"}});
  enum Stage : std::uint8_t { kStarting, kDeaf, kDone };
  std::atomic<Stage> stage{kStarting};
  std::thread other([&] {
    const ThreadHeap own(heap.world, heap.collector);
    stage = kDeaf;
    gc::await_briefly([&] { return stage == kDone; });
  });
  gc::await_briefly([&] { return stage == kDeaf; });
  while (heap.collector.usage().used_bytes < 48 * kMiB) make<Link>(heap);
  EXPECT_EQ(heap.world.pause_count(), 0U);
  stage = kDone;
  while_blocked(heap.thread(), [&] { other.join(); });
  for (int link = 0; link < 10'000; ++link) make<Link>(heap);
  EXPECT_NE(heap.world.pause_count(), 0U);
}

TEST(Cycle, IsFinishedInIdleTimeWithNoAssist) {
  AttachedHeap<Gc> heap({.heap_limit_bytes = 1024 * kMiB, .cpus = 1});
  Root<Link> list(heap);
  prepend_links(heap, list, 100'000);
  heap.collector.step(heap.mutator());
  heap.collector.start_timing();
  while (heap.work_while_idle()) {
  }
  EXPECT_EQ(heap.collector.usage().live_bytes, 100'000 * sizeof(Link));
  EXPECT_EQ(heap.metric("gc_assist_ns"), 0);
}

TEST(Cycle, ScansAHundredThousandParkedTasksOutsideItsPauses) {
  constexpr std::uint64_t kTasks = 100'000;
  AttachedHeap<Gc> heap;
  std::deque<Heap<Gc>> tasks;
  for (std::uint64_t index = 0; index < kTasks; ++index) {
    void** argument = &tasks.emplace_back(heap.world).stack().argument.object;
    heap.store_root(argument, make_link(heap, index));
  }
  std::size_t steps = 0;
  while (heap.collector.step(heap.mutator())) ++steps;
  EXPECT_GE(steps, kTasks / 64);
  EXPECT_EQ(heap.collector.usage().live_bytes, kTasks * sizeof(Link));
  for (Heap<Gc>& task : tasks) heap.store_root(&task.stack().argument.object, nullptr);
}

}  // namespace
}  // namespace tare::testing
