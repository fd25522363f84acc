// The workloads are held to the contract by this collector, so it must catch each way of breaking
// it.
#include "collectors/moving/moving_collector.h"

#include <gtest/gtest.h>

#include "collectors/heap/test_heap.h"
#include "harness/conformance/collectors/gtest.h"

INSTANTIATE_TYPED_TEST_SUITE_P(Moving, CollectorConformance, tare::MovingCollector);

namespace tare::testing {
namespace {

class Moving : public ::testing::Test {
 protected:
  World world;
  MovingCollector collector{world, {}};
  ThreadHeap<MovingCollector> heap{world, collector};
};
using MovingDeathTest = Moving;

TEST_F(Moving, MovesEverythingThatIsNotPinned) {
  const Root<Link> root(heap, make_link(heap, 1));
  const Global<Link> global(heap, make_link(heap, 2));
  const Pin pin(heap, make_link(heap, 3));
  Link* child = make_link(heap, 4);
  heap.store(pin.get(), pin->next, child);
  const std::array before{root.get(), global.get(heap), pin.get(), child};
  heap.collect();
  const std::array after{root.get(), global.get(heap), pin.get(), heap.load(pin->next)};
  for (std::size_t index = 0; index < after.size(); ++index) {
    EXPECT_EQ(after[index]->value, index + 1);
    EXPECT_EQ(after[index] == before[index], index == 2);
  }
}

TEST_F(Moving, ADestroyedGlobalHoldsNothingAfterTheNextPause) {
  {
    const Global<Link> global(heap, make_link(heap, 1));
  }
  heap.collect();
  EXPECT_EQ(collector.usage().live_bytes, 0U);
}

TEST_F(MovingDeathTest, CatchesEachBreachOfTheContract) {
  const Root<Link> root(heap, make_link(heap, 1));
  Link* stale = make_link(heap, 2);
  EXPECT_DEATH(heap.store(stale, root->next, stale), "the wrong holder");
  EXPECT_DEATH((root->next.slot = stale, heap.collect()), "written without store");
  EXPECT_DEATH((heap.collect(), heap.store(root.get(), root->next, stale)), "across a safepoint");
}

}  // namespace
}  // namespace tare::testing
