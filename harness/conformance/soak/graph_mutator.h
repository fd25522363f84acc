// One task's random changes to a shared graph. Most changes are swaps, which move what may be an
// object's only pointer. That is the object that a faulty barrier loses.
#pragma once

#include <unistd.h>

#include "harness/conformance/soak/scenario.h"
#include "harness/conformance/soak/shared_graph.h"

namespace tare::soak {

inline VertexId id_of(const Vertex* vertex) { return vertex != nullptr ? vertex->id : 0; }

// It holds roots, so it must be a local variable of its task.
template <Collector C>
class GraphMutator {
 public:
  GraphMutator(Heap<C>& heap, C& collector, SharedGraph<C>& graph, const Scenario& scenario,
               Tally& tally, Random random)
      : heap_(heap),
        collector_(collector),
        graph_(graph),
        scenario_(scenario),
        tally_(tally),
        random_(random),
        anchor_(heap),
        roots_{Root<Vertex>(heap), Root<Vertex>(heap), Root<Vertex>(heap), Root<Vertex>(heap),
               Root<Vertex>(heap)} {}

  // Takes all of this task's turns. Calls `between` after each, with the graph unlocked.
  void live(FunctionRef<void()> between) {
    for (std::uint32_t turn = 0; turn < scenario_.turns_per_life; ++turn) {
      take_turn();
      tally_.steps.fetch_add(1, std::memory_order_relaxed);
      rest();
      between();
    }
    const auto lock = graph_.hold(heap_);
    std::vector<Vertex*> held(kRoots);
    for (std::uint32_t root = 0; root < kRoots; ++root) held[root] = own(root);
    graph_.check_graph(heap_, std::move(held));
    // Swaps drop few vertices, so the graph would otherwise only grow.
    if (one_in(3)) graph_.clear_globals(heap_);
  }

  // Moves one of this task's vertices into `into`, and returns its ID.
  VertexId give(Root<Vertex>& into) {
    const std::uint32_t root = any_root();
    into.set(roots_[root].get());
    roots_[root].set(nullptr);
    return std::exchange(ids_[root], 0);
  }
  // `address` may point inside the vertex. It is checked when it is next used.
  void take(Vertex* address, VertexId id) {
    const std::uint32_t root = any_root();
    roots_[root].set(address);
    ids_[root] = id;
  }

  bool one_in(std::uint32_t count) { return random_.below(count) == 0; }

 private:
  static constexpr std::uint32_t kRoots = 5;
  static constexpr int kChangesPerTurn = 30;
  // Larger than any size class, and than what is scanned or zeroed in one piece.
  static constexpr std::uint32_t kLargeWords = 9000;

  void take_turn() {
    const auto lock = graph_.hold(heap_);
    try {
      for (int count = 0; count < kChangesPerTurn; ++count) change();
      if (scenario_.uses_references && one_in(4)) consult_anchor();
    } catch (const OutOfMemory&) {
      if (scenario_.config.heap_limit_bytes == 0) fail("out of memory, with no limit");
      ++tally_.out_of_memory;
      for (std::uint32_t root = 0; root < kRoots; ++root) keep(root, nullptr);
      graph_.clear_globals(heap_);
    }
  }

  void rest() {
    if (one_in(8)) run_finalizers(heap_);
    if (one_in(400)) heap_.collect();
    if (one_in(2000)) heap_.release_memory();
    if (one_in(40)) {
      const BlockingRegion asleep(heap_.thread());
      usleep(random_.below(200));
    }
  }

  void change() {
    const std::uint32_t root = any_root();
    Vertex* holder = own(any_root());
    const std::uint32_t choice = random_.below(32);
    if (holder == nullptr || choice < 8) return grow(root);
    if (choice < 10) {
      const std::uint32_t index = random_.below(SharedGraph<C>::kGlobals);
      return keep(root, graph_.swap_global(heap_, index, own(root), choice == 8));
    }
    if (choice < 12) return pass_a_safepoint();
    if (choice < 14) {
      Vertex* from = own(root) != nullptr ? own(root) : holder;
      const std::uint32_t first = any_edge(holder);
      return graph_.copy_edges(heap_, holder, first, from, any_edge(from));
    }
    if (choice < 18) return use_references(holder, root, choice - 14);
    const std::uint32_t edge = any_edge(holder);
    Vertex* taken = graph_.follow(heap_, holder, edge);
    if (choice >= 20) link(holder, edge, own(root));
    keep(root, taken);
  }

  void use_references(Vertex* holder, std::uint32_t root, std::uint32_t choice) {
    // A cycle with no weak references or finalizers takes a shorter path, which needs testing too.
    if (!scenario_.uses_references) return;
    if (choice == 0) {
      if (one_in(4)) graph_.watch(heap_, holder);
    } else if (choice == 1) {
      // Often points it at a vertex that nothing else leads to, so that reading it revives the
      // vertex.
      const Root<Vertex> kept(heap_, holder);
      const bool only_weakly = one_in(2);
      if (only_weakly) grow(root);
      if (Vertex* target = own(root)) graph_.set_weak(heap_, kept.get(), target);
      if (only_weakly) keep(root, nullptr);
    } else if (Vertex* target = graph_.follow_weak(heap_, holder)) {
      keep(root, target);
    }
  }

  // Roots change so fast that a weak reference is usually dropped before a cycle ends. So one
  // vertex, the anchor, stays for the task's life, and its weak reference is read now and then.
  void consult_anchor() {
    if (anchor_.get() == nullptr) anchor_.set(graph_.make_vertex(heap_, 1, 1));
    const std::uint32_t root = any_root();
    if (Vertex* target = graph_.follow_weak(heap_, anchor_.get())) keep(root, target);
    const std::uint32_t other = any_root();
    grow(other);
    if (one_in(2)) graph_.watch(heap_, own(other));
    graph_.set_weak(heap_, anchor_.get(), own(other));
    keep(other, nullptr);
  }

  // A new vertex that points to some of what the task holds.
  void grow(std::uint32_t root) {
    const std::uint32_t degree = 2 + random_.below(one_in(1000) ? 3 * kLargeWords : 6);
    const std::uint32_t large_words = scenario_.config.heap_limit_bytes != 0 ? 8 : 2;
    const std::uint32_t words = 1 + random_.below(one_in(100) ? large_words * kLargeWords : 30);
    Vertex* vertex = graph_.make_vertex(heap_, degree, words);
    for (const std::uint32_t from : {any_root(), root}) link(vertex, any_edge(vertex), own(from));
    keep(root, vertex);
  }

  void pass_a_safepoint() {
    if constexpr (requires { collector_.step(heap_.mutator()); }) {
      // A mixture of both kinds of cycle turns young objects on and off again and again.
      if (scenario_.stepped && random_.below(4) == 0) {
        collector_.step(heap_.mutator());
      } else if (scenario_.stepped) {
        collector_.step_young(heap_.mutator());
      }
    }
    if (random_.below(8) == 0) heap_.work_while_idle();
    heap_.safepoint();
  }

  std::uint32_t any_root() { return random_.below(kRoots); }
  std::uint32_t any_edge(const Vertex* of) { return random_.below(graph_.degree(of)); }
  // Usually the vertex's start, and otherwise any byte of it.
  Vertex* any_address(Vertex* vertex) {
    if (vertex == nullptr || !one_in(4)) return vertex;
    const auto bytes =
        static_cast<std::uint32_t>(sizeof(Vertex) + graph_.degree(vertex) * kWordBytes);
    return reinterpret_cast<Vertex*>(reinterpret_cast<char*>(vertex) + random_.below(bytes));
  }

  Vertex* own(std::uint32_t root) { return graph_.check(heap_, roots_[root].get(), ids_[root]); }
  void keep(std::uint32_t root, Vertex* vertex) {
    roots_[root].set(any_address(vertex));
    ids_[root] = id_of(vertex);
  }
  void link(Vertex* from, std::size_t edge, Vertex* to) {
    graph_.link(heap_, from, edge, any_address(to), id_of(to));
  }

  Heap<C>& heap_;
  C& collector_;
  SharedGraph<C>& graph_;
  const Scenario& scenario_;
  Tally& tally_;
  Random random_;
  Root<Vertex> anchor_;
  std::array<Root<Vertex>, kRoots> roots_;
  std::array<VertexId, kRoots> ids_{};
};

}  // namespace tare::soak
