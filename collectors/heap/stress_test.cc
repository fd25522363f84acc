// Threads run tasks picked at random, which change a graph and a model of it in step. The model
// catches a lost or damaged object, and the verifier a missed mark, in the cycle that missed it.

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/heap/test_heap.h"
#include "collectors/stw/stw_collector.h"
#include "runtime/base/random.h"
#include "tare/finalizers.h"
#include "tare/weak.h"

namespace tare::testing {
namespace {

struct Vertex {
  std::uint64_t id;  // Its index in its island's model. 0 stands for null.
  Ptr<Array<std::uint64_t>> payload;
  std::uint64_t condemned;  // Set by its finalizer, after which nothing may reach it.
  using Element = Ptr<Vertex>;
  static constexpr PointerMask pointers() { return pointers_at({offsetof(Vertex, payload)}); }
};

// A graph with tasks and globals of its own. One thread at a time holds it, and runs one of its
// tasks while the others are parked.
template <Collector C>
class Island {
 public:
  Island(Heap<C>& maker, HeapThread<C>& thread, std::uint64_t seed) : random_(seed) {
    for (auto& global : globals_) global = std::make_unique<Global<Vertex>>(maker);
    for (auto& weak : weaks_) weak = std::make_unique<Global<Weak<Vertex>>>(maker);
    maker.leave();
    for (auto& task : tasks_) task = std::make_unique<Task>(maker.world(), thread);
    maker.enter(thread);
  }

  void run(HeapThread<C>& thread, int steps) {
    // Swaps lose little, so the graph would only grow.
    if (++runs_ % 20 == 0) {
      check_and_finish(thread);
      for (auto& task : tasks_) task = std::make_unique<Task>(thread.thread.world(), thread);
    }
    running_ = random_.below(kTasks);
    if (random_.below(50) == 0) {
      tasks_[running_]->finish(thread);
      tasks_[running_] = std::make_unique<Task>(thread.thread.world(), thread);
    }
    heap().enter(thread);
    for (int step = 0; step < steps; ++step) change();
    heap().leave();
  }

  void check_and_finish(HeapThread<C>& thread) {
    std::vector<bool> seen(edges_.size());
    for (running_ = 0; running_ < kTasks; ++running_) {
      heap().enter(thread);
      std::vector<Vertex*> unchecked(kRoots);
      for (std::uint32_t root = 0; root < kRoots; ++root) unchecked[root] = own(root);
      while (!unchecked.empty()) {
        Vertex* vertex = unchecked.back();
        unchecked.pop_back();
        if (vertex == nullptr || seen[vertex->id]) continue;
        seen[vertex->id] = true;
        for (std::size_t edge = 0; edge < edges_[vertex->id].size(); ++edge) {
          unchecked.push_back(follow(vertex, edge));
        }
      }
      for (auto& global : globals_) global->set(heap(), nullptr);
      global_ids_ = {};
      for (auto& weak : weaks_) weak->set(heap(), nullptr);
      heap().leave();
      tasks_[running_]->finish(thread);
    }
  }

  std::mutex mutex;

 private:
  static constexpr std::uint32_t kTasks = 6;
  static constexpr std::uint32_t kRoots = 6;
  static constexpr std::uint32_t kGlobals = 4;
  static constexpr std::uint32_t kWeaks = 64;

  struct Task {
    Task(World& world, HeapThread<C>& thread) : heap(world) {
      heap.enter(thread);
      for (std::uint32_t root = 0; root < kRoots; ++root) roots.emplace_back(heap);
      heap.leave();
    }
    void finish(HeapThread<C>& thread) {
      heap.enter(thread);
      while (!roots.empty()) roots.pop_back();
      heap.leave();
    }

    Heap<C> heap;
    std::deque<Root<Vertex>> roots;
    std::array<std::uint64_t, kRoots> ids{};
  };

  static std::uint64_t id_of(const Vertex* vertex) { return vertex != nullptr ? vertex->id : 0; }
  Heap<C>& heap() { return tasks_[running_]->heap; }

  Vertex* checked(Vertex* vertex, std::uint64_t id) {
    bool intact = id_of(vertex) == id;
    if (intact && vertex != nullptr) {
      Array<std::uint64_t>& payload = *heap().load(vertex->payload);
      intact =
          vertex->condemned == 0 && payload[0] == mix(id) && payload[payload.size - 1] == mix(id);
    }
    if (intact) return vertex;
    ADD_FAILURE() << "vertex " << id << " is lost or damaged";
    std::abort();
  }
  Vertex* own(std::uint32_t root) {
    return checked(tasks_[running_]->roots[root].get(), tasks_[running_]->ids[root]);
  }
  void keep(std::uint32_t root, Vertex* vertex) {
    tasks_[running_]->roots[root].set(vertex);
    tasks_[running_]->ids[root] = id_of(vertex);
  }
  Vertex* follow(Vertex* from, std::size_t edge) {
    return checked(heap().load(elements(from)[edge]), edges_[from->id][edge]);
  }
  void link(Vertex* from, std::size_t edge, Vertex* to) {
    heap().store(from, elements(from)[edge], to);
    edges_[from->id][edge] = id_of(to);
  }
  std::uint32_t any_edge(const Vertex* of) {
    return random_.below(static_cast<std::uint32_t>(edges_[of->id].size()));
  }

  // A new vertex that points to what the task holds.
  void grow(std::uint32_t root) {
    const std::uint32_t degree =
        random_.below(kSanitized ? 8000 : 2000) == 0 ? 9000 : 2 + random_.below(6);
    const std::uint32_t words = 1 + random_.below(random_.below(100) == 0 ? 10'000 : 30);
    const Root<Vertex> vertex(heap(), make<Vertex>(heap(), degree));
    auto* payload = make_array<std::uint64_t>(heap(), words);
    vertex->id = edges_.size();
    edges_.emplace_back(degree);
    (*payload)[0] = (*payload)[words - 1] = mix(vertex->id);
    heap().store(vertex.get(), vertex->payload, payload);
    link(vertex.get(), any_edge(vertex.get()), own(random_.below(kRoots)));
    link(vertex.get(), any_edge(vertex.get()), own(root));
    keep(root, vertex.get());
    if (random_.below(8) == 0) add_finalizer(heap(), vertex.get(), finalize);
  }

  // On any thread, so it can't consult the model.
  static void finalize(Heap<C>& heap, const Root<Vertex>& vertex) {
    EXPECT_EQ((*heap.load(vertex->payload))[0], mix(vertex->id));
    EXPECT_EQ(vertex->condemned++, 0U);
  }

  // What was only weakly held comes back to life, with all that it leads to.
  void swap_with_weak(std::uint32_t root) {
    const std::uint32_t index = random_.below(kWeaks);
    Weak<Vertex>* made = make_weak(heap(), own(root));
    Weak<Vertex>* old = weaks_[index]->get(heap());
    Vertex* taken = old != nullptr ? load_weak(heap(), old) : nullptr;
    if (taken != nullptr) checked(taken, weak_ids_[index]);
    weaks_[index]->set(heap(), made);
    weak_ids_[index] = id_of(own(root));
    keep(root, taken);
  }

  void copy_edges(Vertex* to, Vertex* from) {
    const std::size_t first_to = any_edge(to);
    const std::size_t first_from = any_edge(from);
    const std::size_t count =
        std::min(edges_[to->id].size() - first_to, edges_[from->id].size() - first_from);
    heap().copy(to, elements(to) + first_to, elements(from) + first_from, count);
    std::memmove(&edges_[to->id][first_to], &edges_[from->id][first_from], count * kWordBytes);
  }

  void swap_with_parked_task(std::uint32_t root) {
    Task& other = *tasks_[(running_ + 1 + random_.below(kTasks - 1)) % kTasks];
    void** slot = other.roots[root].slot();
    Vertex* taken = checked(static_cast<Vertex*>(heap().load_root(slot)), other.ids[root]);
    heap().store_root(slot, own(root));
    other.ids[root] = id_of(own(root));
    keep(root, taken);
  }

  void swap_with_global(std::uint32_t root) {
    const std::uint32_t index = random_.below(kGlobals);
    Vertex* taken = checked(globals_[index]->get(heap()), global_ids_[index]);
    if (random_.below(2) == 0) {
      globals_[index]->set(heap(), own(root));
    } else {
      globals_[index].reset();
      globals_[index] = std::make_unique<Global<Vertex>>(heap(), own(root));
    }
    global_ids_[index] = id_of(own(root));
    keep(root, taken);
  }

  // Mostly swaps, which move what may be an object's only pointer.
  void change() {
    const std::uint32_t root = random_.below(kRoots);
    Vertex* holder = own(random_.below(kRoots));
    const std::uint32_t choice = random_.below(18);
    if (holder == nullptr || choice < 4) return grow(root);
    if (choice == 4) return swap_with_parked_task(root);
    if (choice == 5) return swap_with_global(root);
    if (choice == 6) return heap().safepoint();
    if (choice == 16) return swap_with_weak(root);
    if (choice == 17) return static_cast<void>(run_finalizers(heap()));
    if (choice == 7) return copy_edges(holder, own(root) != nullptr ? own(root) : holder);
    const std::uint32_t edge = any_edge(holder);
    Vertex* taken = follow(holder, edge);
    if (choice != 8) link(holder, edge, own(root));
    keep(root, taken);
  }

  Random random_;
  std::uint32_t running_ = 0;
  std::uint32_t runs_ = 0;
  std::array<std::unique_ptr<Task>, kTasks> tasks_;
  std::array<std::unique_ptr<Global<Vertex>>, kGlobals> globals_;
  std::array<std::uint64_t, kGlobals> global_ids_{};
  std::array<std::unique_ptr<Global<Weak<Vertex>>>, kWeaks> weaks_;
  std::array<std::uint64_t, kWeaks> weak_ids_{};
  std::vector<std::vector<std::uint64_t>> edges_{1};
};

// Attaches to the heap afresh for each visit, so that threads come and go in every phase.
template <Collector C>
void visit_islands(TestHeap<C>& test, std::deque<Island<C>>& islands, Random random) {
  for (int visit = 0; visit < (kSanitized ? 12 : 40); ++visit) {
    HeapThread<C> thread(test.world, test.collector);
    for (int turn = 0; turn < 40; ++turn) {
      Island<C>& island = islands[random.below(static_cast<std::uint32_t>(islands.size()))];
      std::unique_lock lock(island.mutex, std::defer_lock);
      {
        const BlockingRegion waiting(thread.thread);
        lock.lock();
      }
      island.run(thread, 40);
      if (random.below(400) == 0) thread.mutator.collect();
      if (random.below(100) == 0) thread.mutator.release_memory();
    }
  }
}

// Repeating the test with --gtest_shuffle gives it new seeds.
template <Collector C>
void stress(const CollectorConfig& config, const typename TestHeap<C>::Values& settings = {}) {
  const std::uint64_t seed =
      GTEST_FLAG_GET(shuffle) ? ::testing::UnitTest::GetInstance()->random_seed() : 1;
  TestHeap<C> test(config, settings);
  std::deque<Island<C>> islands;
  HeapThread<C> main(test.world, test.collector);
  Heap<C> heap(test.world);
  heap.enter(main);
  for (std::uint64_t index = 0; index < 8; ++index) islands.emplace_back(heap, main, seed + index);
  heap.leave();
  {
    const BlockingRegion waiting(main.thread);
    std::vector<std::jthread> threads(4);
    for (std::size_t index = 0; index < threads.size(); ++index) {
      threads[index] =
          std::jthread([&, index] { visit_islands(test, islands, Random(seed, index)); });
    }
  }
  EXPECT_FALSE(test.world.pauses().empty());
  for (Island<C>& island : islands) island.check_and_finish(main);
  islands.clear();
  heap.enter(main);
  do {
    heap.collect();
  } while (run_finalizers(heap) != 0);
  heap.leave();
  EXPECT_EQ(test.collector.usage().used_bytes, 0U);
}

template <class C>
class Stress : public ::testing::Test {};
using StressedCollectors = ::testing::Types<StwCollector, ConcurrentCollector>;
TYPED_TEST_SUITE(Stress, StressedCollectors);

TYPED_TEST(Stress, CyclesBackToBack) { stress<TypeParam>({.headroom_percent = 10, .cpus = 5}); }
TYPED_TEST(Stress, OnOneCpu) { stress<TypeParam>({.headroom_percent = 25, .cpus = 1}); }
// Each of the 4 threads holds a span for each of some 50 size classes, which is over 6 MiB, and a
// survivor keeps its span. The limit leaves room for twice that, and the large objects.
TYPED_TEST(Stress, UnderALimit) { stress<TypeParam>({.heap_limit_bytes = 20 * kMiB, .cpus = 4}); }
TEST(StressInsertion, CyclesBackToBack) {
  stress<ConcurrentCollector>({.headroom_percent = 10, .cpus = 5}, {{"barrier", "insertion"}});
}

}  // namespace
}  // namespace tare::testing
