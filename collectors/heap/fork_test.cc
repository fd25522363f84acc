// The collectors in a forked child, and in the parent afterwards.

#include <unistd.h>

#include <thread>

#include "collectors/heap/testing.h"
#include "runtime/base/process.h"
#include "runtime/base/random.h"
#include "tare/finalizers.h"
#include "tare/weak.h"

namespace tare::testing {
namespace {

constexpr std::uint64_t kInherited = 2000;
constexpr std::uint64_t kInheritedSum = kInherited * (kInherited + 1) / 2;

// Starts a child that runs `body`. Under the sanitizers it only exits: neither supports threads in
// the child of a threaded process, so there these tests check the parent's side.
pid_t fork_to(FunctionRef<bool()> body) {
  return fork_child([&] {
    alarm(200);
    if (!kSanitized && !body()) _exit(1);
  });
}

bool succeeds(pid_t child) { return wait_for_exit(child).code == 0; }

template <class C>
bool succeeds_in_child(Heap<C>& heap, FunctionRef<bool()> body) {
  const pid_t child = fork_to(body);
  const BlockingRegion waiting(heap.thread());
  return succeeds(child);
}

// Allocates through a cycle or two, on this thread and a new one, and checks the inherited list.
template <class C>
bool carries_on(Heap<C>& heap, C& collector, const Global<Link>& inherited) {
  const auto churn = [](Heap<C>& on) {
    for (int count = 0; count < 300; ++count) make_array<char>(on, 10'000);
  };
  std::thread other([&] {
    ThreadHeap own(heap.world(), collector);
    churn(own);
  });
  churn(heap);
  while_blocked(heap.thread(), [&] { other.join(); });
  heap.collect();
  return sum_of_links(heap, inherited.get(heap)) == kInheritedSum;
}

template <class C>
Link* make_inherited(Heap<C>& heap) {
  Root<Link> list(heap);
  prepend_links(heap, list, kInherited);
  return list.get();
}

template <class C>
class Fork : public ::testing::Test {};
TYPED_TEST_SUITE(Fork, BothCollectors);

TYPED_TEST(Fork, WorksWhileOtherThreadsAllocateAttachAndFork) {
  AttachedHeap<TypeParam> heap({.headroom_percent = 10, .cpus = 4});
  const Global<Link> inherited(heap, make_inherited(heap));
  // Nothing may stay alive that only a thread missing from the child held.
  const auto check = [&](Heap<TypeParam>& on) {
    if (!carries_on(on, heap.collector, inherited)) return false;
    do on.collect();
    while (run_finalizers(on) != 0);
    on.collect();
    return heap.collector.usage().used_bytes == kInherited * sizeof(Link);
  };
  const auto churn = [&](const std::stop_token& stop, Random random) {
    while (!stop.stop_requested()) {
      ThreadHeap own(heap.world, heap.collector);
      Root<Link> list(own);
      prepend_links(own, list, random.below(5000));
      add_finalizer(own, make<Link>(own), [](auto& /*heap*/, const auto& /*dead*/) {});
      const Root weak(own, make_weak(own, list.get()));
      make_array<char>(own, random.below(500'000));
      run_finalizers(own);
    }
  };
  constexpr int kForks = 15;
  const auto fork_unattached = [&] {
    for (int count = 0; count < kForks; ++count) {
      EXPECT_TRUE(succeeds(fork_to([&] {
        ThreadHeap own(heap.world, heap.collector);
        return check(own);
      })));
    }
  };
  std::array threads{std::jthread(churn, Random(1)), std::jthread(churn, Random(2)),
                     std::jthread(fork_unattached)};
  for (int count = 0; count < kForks; ++count) {
    EXPECT_TRUE(succeeds_in_child(heap, [&] { return check(heap); }));
  }
  while_blocked(heap.thread(), [&] { threads = {}; });
  EXPECT_TRUE(check(heap));
}

TYPED_TEST(Fork, ADaemonKeepsItsRootsAndGivesMemoryBackUnasked) {
  AttachedHeap<TypeParam> heap({.idle_ns = 20'000'000});
  const Global<Link> inherited(heap, make_inherited(heap));
  Root large(heap, make_array<char>(heap, 32 * kMiB));
  std::array<int, 2> verdict{};
  ASSERT_EQ(pipe(verdict.data()), 0);
  EXPECT_TRUE(succeeds_in_child(heap, [&] {
    if (daemon(1, 1) != 0) return false;
    alarm(200);
    large.set(nullptr);
    while_blocked(heap.thread(), [&] {
      while (heap.collector.usage().committed_bytes > 8 * kMiB) usleep(2000);
    });
    return carries_on(heap, heap.collector, inherited) && write(verdict[1], "y", 1) == 1;
  }));
  close(verdict[1]);
  char answer = 0;
  const BlockingRegion waiting(heap.thread());
  EXPECT_EQ(read(verdict[0], &answer, 1), kSanitized ? 0 : 1);
  close(verdict[0]);
}

TYPED_TEST(Fork, TheChildStartsNoThreadUntilItsFirstSafepoint) {
  AttachedHeap<TypeParam> heap({.cpus = 1});
  EXPECT_TRUE(succeeds_in_child(heap, [&] {
    const std::ptrdiff_t before = threads_of_process();
    heap.safepoint();
    return threads_of_process() > before && heap.metric("gc_mutator_ns") < 1e12;
  }));
  EXPECT_EQ(heap.world.pause_count(), 0U);
}

TYPED_TEST(Fork, DropsAParkedTaskThatLivesOnAMissingThreadsStack) {
  TestHeap<TypeParam> test;
  const auto keeps_nothing = [&] {
    ThreadHeap own(test.world, test.collector);
    own.collect();
    return test.collector.usage().live_bytes == 0;
  };
  HeapThread thread(test.world, test.collector);
  Heap<TypeParam> parked(test.world);
  parked.enter(thread);
  const Root link(parked, make_link(parked, 7));
  parked.leave();
  const BlockingRegion joining(thread.thread);
  std::thread([&] {
    EXPECT_TRUE(succeeds(fork_to(keeps_nothing)));
    EXPECT_FALSE(keeps_nothing());
  }).join();
}

// Registered ahead of the collector's handlers, as a tracer's is. The new threads take over the
// stacks of the missing ones.
std::atomic<bool> overwrites_a_stack{false};
void overwrite_stacks() {
  if (kSanitized || !overwrites_a_stack) return;
  std::array<std::jthread, 8> threads;
  for (std::jthread& thread : threads)
    thread = std::jthread([] {
      std::array<char, 256 << 10> frame;
      frame.fill(0x7b);
      asm volatile("" : : "r"(frame.data()) : "memory");
    });
}
[[gnu::constructor(101)]] void install_overwriting() {
  pthread_atfork(nullptr, nullptr, overwrite_stacks);
}

TYPED_TEST(Fork, ReadsNothingFromTheStacksOfMissingThreads) {
  TestHeap<TypeParam> test({.cpus = 1});
  std::atomic<int> stage{0};
  const std::jthread owner([&] {
    const TestHeap<TypeParam> local({.cpus = 1});
    ThreadHeap own(test.world, test.collector);
    const Root link(own, make_link(own, 7));
    const BlockingRegion waiting(own.thread());
    stage = 1;
    gc::await_briefly([&] { return stage == 2; });
  });
  gc::await_briefly([&] { return stage == 1; });
  overwrites_a_stack = true;
  EXPECT_TRUE(succeeds(fork_to([&] {
    ThreadHeap own(test.world, test.collector);
    own.collect();
    return test.collector.usage().live_bytes == 0 && succeeds_in_child(own, [] { return true; });
  })));
  overwrites_a_stack = false;
  stage = 2;
}

// A handler of the program's own, installed before any collector was made.
std::atomic<const FunctionRef<void()>*> program_prepares{nullptr};
[[maybe_unused]] const int kPreparing = pthread_atfork(
    [] {
      if (const auto* prepare = program_prepares.load()) (*prepare)();
    },
    nullptr, nullptr);

TYPED_TEST(Fork, TheProgramsHandlerMayTakeALockThatAnAllocatingThreadHolds) {
  TestHeap<TypeParam> test({.cpus = 1});
  std::mutex mutex;
  std::atomic<int> stage{0};
  const std::jthread holder([&] {
    ThreadHeap own(test.world, test.collector);
    const std::lock_guard lock(mutex);
    stage = 1;
    while (stage != 2) make_array<char>(own, 1000);
  });
  gc::await_briefly([&] { return stage == 1; });
  const auto await_lock = [&] {
    stage = 2;
    const std::lock_guard lock(mutex);
  };
  const FunctionRef<void()> prepare(await_lock);
  program_prepares = &prepare;
  EXPECT_TRUE(succeeds(fork_to([] { return true; })));
  program_prepares = nullptr;
}

TYPED_TEST(Fork, WorksInABlockingRegionWithTwoHeaps) {
  TestHeap<TypeParam> first;
  TestHeap<TypeParam> second;
  ThreadHeap blocked(first.world, first.collector);
  const Global<Link> inherited(blocked, make_inherited(blocked));
  std::optional<BlockingRegion> region(std::in_place, blocked.thread());
  ThreadHeap running(second.world, second.collector);
  EXPECT_TRUE(succeeds_in_child(running, [&] {
    running.collect();
    const BlockingRegion elsewhere(running.thread());
    region.reset();
    return carries_on(blocked, first.collector, inherited);
  }));
}

// A thread that the child lacks has cut the list in two. Only that thread's barrier buffer records
// the cut, and the forking thread, whose stack has been scanned, holds the second half.
TEST(ForkInACycle, LosesNothingAtAnyStep) {
  for (const char* barrier : {"hybrid", "insertion"}) {
    for (int steps = 1, marking = 1; marking != 0; ++steps) {
      AttachedHeap<ConcurrentCollector> heap({.cpus = 2}, {{"barrier", barrier}});
      Root<Link> list(heap);
      prepend_links(heap, list, 40);
      add_finalizer(heap, make<Link>(heap), [](auto& /*heap*/, const auto& /*dead*/) {});
      for (int step = 0; step < steps && marking != 0; ++step) {
        marking = heap.collector.step(heap.mutator()) ? 1 : 0;
      }
      Link* cut = list.get();
      while (cut->value != 4) cut = heap.load(cut->next);
      const Root rest(heap, heap.load(cut->next));
      std::atomic<int> stage{0};
      std::jthread cutter([&] {
        ThreadHeap own(heap.world, heap.collector);
        own.store(cut, cut->next, nullptr);
        const BlockingRegion waiting(own.thread());
        stage = 1;
        gc::await_briefly([&] { return stage == 2; });
      });
      gc::await_briefly([&] { return stage == 1; });
      EXPECT_TRUE(succeeds_in_child(heap,
                                    [&] {
                                      heap.collect();
                                      return sum_of_links(heap, rest.get()) == 1 + 2 + 3 &&
                                             run_finalizers(heap) == 1;
                                    }))
          << barrier << " barrier, step " << steps;
      stage = 2;
    }
  }
}

}  // namespace
}  // namespace tare::testing
