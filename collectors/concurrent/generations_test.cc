#include "collectors/concurrent/generations.h"

#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/heap/test_heap.h"
#include "tare/finalizers.h"
#include "tare/weak.h"

namespace tare::testing {
namespace {

using gc::Generations;

constexpr std::uint64_t kFullWork = 256 * kMiB;
constexpr std::uint64_t kPeriodBytes = 400 * kMiB;

// Runs young cycles for as long as they are wanted, up to 100, and returns their work.
std::uint64_t run_young_cycles(Generations& generations, double survival) {
  std::uint64_t work = 0;
  for (int cycle = 0; cycle < 100 && generations.wanted(); ++cycle) {
    const std::uint64_t young_bytes = generations.nursery_bytes();
    const auto surviving = static_cast<std::uint64_t>(survival * static_cast<double>(young_bytes));
    generations.end_young({young_bytes, surviving, surviving, surviving});
    work += surviving;
  }
  return work;
}

TEST(Generations, StayOnWhileMostObjectsDieAndGoOffWhenThatEnds) {
  Generations generations(Generations::Mode::kAuto);
  EXPECT_FALSE(generations.wanted());
  generations.end_full(kFullWork, kPeriodBytes);
  run_young_cycles(generations, 0.05);
  EXPECT_TRUE(generations.wanted());
  EXPECT_LT(run_young_cycles(generations, 1), kFullWork / 2);
  EXPECT_FALSE(generations.wanted());
}

TEST(Generations, WasteLittleOnAProgramThatTheyNeverHelpButNoticeAChange) {
  Generations generations(Generations::Mode::kAuto);
  std::uint64_t wasted = 0;
  for (int cycle = 0; cycle < 1000; ++cycle) {
    generations.end_full(kFullWork, kPeriodBytes);
    wasted += run_young_cycles(generations, 1);
  }
  EXPECT_LT(wasted, 1000 * kFullWork / 100);
  for (int cycle = 0; cycle < 50; ++cycle) {
    generations.end_full(kFullWork, kPeriodBytes);
    run_young_cycles(generations, 0);
  }
  EXPECT_TRUE(generations.wanted());
}

TEST(Generations, GoOffIfTheBarrierCostsMoreThanTheySave) {
  Generations generations(Generations::Mode::kAuto);
  generations.end_full(kFullWork, kPeriodBytes);
  generations.end_young({.young_bytes = 4 * kMiB, .checked_stores = 1'000'000});
  EXPECT_FALSE(generations.wanted());
}

struct YoungHeap : AttachedHeap<ConcurrentCollector> {
  YoungHeap() { run_young_cycle(); }
  void run_young_cycle() {
    while (collector.step_young(mutator())) {
    }
  }
};

TEST(YoungCycle, JudgesTheReferencesOfYoungObjectsAndLeavesThoseOfOld) {
  YoungHeap heap;
  Root<Link> target(heap, make_link(heap, 1));
  const Root to_old(heap, make_weak(heap, target.get()));
  heap.run_young_cycle();
  target.set(make_link(heap, 2));
  const Root to_young(heap, make_weak(heap, target.get()));
  add_finalizer(heap, target.get(), [](Heap<ConcurrentCollector>&, const Root<Link>&) {});
  target.set(nullptr);
  heap.run_young_cycle();
  EXPECT_EQ(load_weak(heap, to_young.get()), nullptr);
  EXPECT_EQ(run_finalizers(heap), 1U);
  EXPECT_NE(load_weak(heap, to_old.get()), nullptr);
  heap.collect();
  EXPECT_EQ(load_weak(heap, to_old.get()), nullptr);
}

TEST(YoungCycle, FreesWhatWasMadeDuringTheMarkingBeforeAndLargeObjectsToo) {
  YoungHeap heap;
  Root<Link> list(heap);
  prepend_links(heap, list, 1000);
  ASSERT_TRUE(heap.collector.step_young(heap.mutator()));
  make_array<char>(heap, 100 * kKiB);
  make<Link>(heap);
  heap.run_young_cycle();
  heap.run_young_cycle();
  EXPECT_EQ(heap.collector.usage().used_bytes, 1000 * sizeof(Link));
}

TEST(YoungCycle, IsChosenForShortLivedGarbageBesideALargeHeap) {
  AttachedHeap<ConcurrentCollector> heap({.cpus = 2}, {{"verify", "off"}});
  Root<Link> list(heap);
  constexpr std::uint64_t kLinks = 64 * kMiB / sizeof(Link);
  if (kSanitized) GTEST_SKIP() << "too slow under a sanitizer";
  prepend_links(heap, list, kLinks);
  heap.collect();
  heap.collector.start_timing();
  for (std::uint64_t link = 0; link < 16 * kLinks; ++link) make<Link>(heap);
  EXPECT_GT(heap.metric("gc_young_cycles"), 0.8 * heap.metric("gc_cycles"));
  EXPECT_EQ(sum_of_links(heap, list.get()), kLinks * (kLinks + 1) / 2);

  list.set(nullptr);
  for (std::uint64_t link = 0; link < 10 * kLinks; ++link) make<Link>(heap);
  EXPECT_LT(heap.collector.usage().live_bytes, kMiB) << "a full cycle must still come";
}

}  // namespace
}  // namespace tare::testing
