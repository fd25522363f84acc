// Weak references and finalizers, alike under every collector that promises them.

#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/heap/test_heap.h"
#include "collectors/moving/moving_collector.h"
#include "collectors/stw/stw_collector.h"
#include "tare/finalizers.h"
#include "tare/weak.h"

namespace tare::testing {
namespace {

struct Watcher {
  Ptr<Weak<Link>> weak;
  static constexpr PointerMask pointers() { return pointers_at({offsetof(Watcher, weak)}); }
};

template <class C>
class References : public ::testing::Test, public TestHeap<C> {
 protected:
  std::uint64_t live_bytes() {
    heap.collect();
    return this->collector.usage().live_bytes;
  }
  std::size_t finalize() {
    heap.collect();
    return run_finalizers(heap);
  }

  ThreadHeap<C> heap{this->world, this->collector};
};
using CollectorsWithReferences =
    ::testing::Types<StwCollector, ConcurrentCollector, MovingCollector>;
TYPED_TEST_SUITE(References, CollectorsWithReferences);

TYPED_TEST(References, AWeakOneFollowsItsTargetAndThenClears) {
  auto& on = this->heap;
  Root<Link> target(on, make_link(on, 7));
  Root weak(on, make_weak(on, target.get()));
  make_weak(on, target.get());
  on.collect();
  const Root reuses_the_dead_cell(on, make_array<char>(on, 1));
  EXPECT_EQ(load_weak(on, weak.get()), target.get());
  target.set(nullptr);
  on.collect();
  EXPECT_EQ(load_weak(on, weak.get()), nullptr);
  EXPECT_EQ(reuses_the_dead_cell->size, 1U);
  EXPECT_EQ(load_weak(on, make_weak<Link>(on, nullptr)), nullptr);
}

TYPED_TEST(References, ACycleIsFinalizedOnceWithAllThatItHoldsAndThenFreed) {
  auto& on = this->heap;
  std::uint64_t sum = 0;
  const auto add_next = [&](auto& runner, const Root<Link>& link) {
    runner.collect();
    sum += runner.load(link->next)->value;
  };
  Root<Link> ring(on, make_link(on, 10));
  {
    const Root<Link> last(on, ring.get());
    prepend_links(on, ring, 2);
    on.store(last.get(), last->next, ring.get());
    add_finalizer(on, last.get(), add_next);
    add_finalizer(on, ring.get(), add_next);
  }
  EXPECT_EQ(this->finalize(), 0U);
  ring.set(nullptr);
  on.collect();
  EXPECT_EQ(this->finalize(), 2U);
  EXPECT_EQ(sum, 2U + 1U);
  EXPECT_EQ(this->finalize(), 0U);
  EXPECT_EQ(this->live_bytes(), 0U);
}

TYPED_TEST(References, WeakOnesClearBeforeFinalizersRunAndResurrectionDoesNotRestoreThem) {
  auto& on = this->heap;
  Root<Link> list(on);
  prepend_links(on, list, 2);
  const Root to_first(on, make_weak(on, list.get()));
  const Root to_second(on, make_weak(on, on.load(list->next)));
  const auto resurrect = [&](auto& /*runner*/, const Root<Link>& link) { list.set(link.get()); };
  for (int life = 0; life < 2; ++life) {
    add_finalizer(on, list.get(), resurrect);
    list.set(nullptr);
    on.collect();
    EXPECT_EQ(load_weak(on, to_first.get()), nullptr);
    EXPECT_EQ(load_weak(on, to_second.get()), nullptr);
    EXPECT_EQ(run_finalizers(on), 1U);
    EXPECT_EQ(this->finalize(), 0U);
    EXPECT_EQ(sum_of_links(on, list.get()), 3U);
  }
}

TYPED_TEST(References, AFinalizerCanReadAWeakOneThatOnlyItsObjectHolds) {
  auto& on = this->heap;
  const Root<Link> kept(on, make_link(on, 7));
  std::uint64_t sum = 0;
  for (const bool lives : {true, false}) {
    const Root watcher(on, make<Watcher>(on));
    Weak<Link>* weak = make_weak(on, lives ? kept.get() : make_link(on, 100));
    on.store(watcher.get(), watcher->weak, weak);
    add_finalizer(on, watcher.get(), [&](auto& runner, const Root<Watcher>& dead) {
      sum += sum_of_links(runner, load_weak(runner, runner.load(dead->weak)));
    });
  }
  EXPECT_EQ(this->finalize(), 2U);
  EXPECT_EQ(sum, 7U);
}

TYPED_TEST(References, AFinalizerThatThrowsLeavesTheRestDue) {
  auto& on = this->heap;
  for (int index = 0; index < 2; ++index) {
    add_finalizer(on, make_link(on, 0),
                  [](auto&, const Root<Link>&) { throw std::range_error(""); });
  }
  EXPECT_THROW(this->finalize(), std::range_error);
  EXPECT_THROW(run_finalizers(on), std::range_error);
  EXPECT_EQ(run_finalizers(on), 0U);
}

TYPED_TEST(References, ABatchOfFinalizersFiresItsProbeOnce) {
  auto& on = this->heap;
  int batches = 0;
  const ProbeAttachment attachment(
      [](void* count, const ProbeHit& hit) noexcept {
        if (hit.probe == Probe::gc__finalizer) ++*static_cast<int*>(count);
      },
      &batches);
  for (int index = 0; index < 300; ++index) {
    add_finalizer(on, make_link(on, 0), [](auto&, const Root<Link>&) {});
  }
  EXPECT_EQ(this->finalize(), 300U);
  EXPECT_EQ(this->finalize(), 0U);
  EXPECT_EQ(batches, 1);
}

}  // namespace
}  // namespace tare::testing
