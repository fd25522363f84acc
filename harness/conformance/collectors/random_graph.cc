// Random changes to a graph, each made to a model outside the heap as well.

#include <algorithm>
#include <atomic>
#include <deque>
#include <unordered_map>
#include <vector>

#include "harness/conformance/collectors/objects.h"

namespace tare::conformance::collectors {
namespace {

using VertexId = std::uint32_t;  // 0 is null.

constexpr std::uint32_t kGraphRoots = 16;
constexpr std::uint32_t kGraphGlobals = 8;
// Root 0 always holds a vertex of this degree, which the tasks share, so the graph never dies out.
constexpr std::uint32_t kHubDegree = 1000;
constexpr VertexId kHub = 1;

struct GraphModel {
  explicit GraphModel(AnyHeap& heap) : hub(heap, add_vertex(heap, kHubDegree)) {
    for (std::uint32_t index = 0; index < kGraphGlobals; ++index) globals.emplace_back(heap);
  }

  // The new vertex's ID is the last index of `edges`.
  Vertex* add_vertex(AnyHeap& heap, std::uint32_t degree) {
    Vertex* vertex = make<Vertex>(heap, degree);
    *vertex = {.id = ~edges.size(), .degree = degree};
    edges.emplace_back(degree);
    return vertex;
  }

  std::vector<std::vector<VertexId>> edges{1};  // By vertex.
  Global<Vertex> hub;
  std::deque<Global<Vertex>> globals;
  std::array<VertexId, kGraphGlobals> in_globals{};
};

// One task's roots into the graph. Only one task at a time may change or compare the graph.
class GraphEditor {
 public:
  GraphEditor(Fixture& fixture, AnyHeap& heap, GraphModel& model, std::uint64_t stream)
      : fixture_(fixture), heap_(heap), model_(model), random_(seed(), stream), roots_(heap) {
    roots_[0].set(model.hub.get(heap));
  }

  void change(int times) {
    while (times-- != 0) change_once();
  }

  // Compares all that this task can reach with the model. It has no safepoint, so an address
  // identifies an object throughout.
  void compare() {
    std::unordered_map<VertexId, Vertex*> seen;
    std::vector<VertexId> unvisited;
    const auto reach = [&](Vertex* vertex, VertexId id) {
      if (matching(vertex, id) == nullptr) return;
      const auto [known, first] = seen.emplace(id, vertex);
      require(known->second == vertex, "vertex {} has become two objects, at {:#x} and {:#x}", id,
              address_of(known->second), address_of(vertex));
      if (first) unvisited.push_back(id);
    };
    for (std::uint32_t root = 0; root < kGraphRoots; ++root) reach(roots_[root].get(), ids_[root]);
    for (std::uint32_t global = 0; global < kGraphGlobals; ++global) {
      reach(model_.globals[global].get(heap_), model_.in_globals[global]);
    }
    while (!unvisited.empty()) {
      const VertexId id = unvisited.back();
      unvisited.pop_back();
      Ptr<Vertex>* fields = elements(seen[id]);
      for (const VertexId target : model_.edges[id]) reach(heap_.load(*fields++), target);
    }
    most_reached_ = std::max(most_reached_, seen.size());
  }

  std::size_t most_reached() const { return most_reached_; }

 private:
  Vertex* matching(Vertex* vertex, VertexId id) const {
    require((vertex == nullptr) == (id == 0), "a pointer to vertex {} (0 is null) reads {:#x}", id,
            address_of(vertex));
    if (vertex == nullptr) return nullptr;
    require(vertex->id == ~std::uint64_t{id} && vertex->degree == model_.edges[id].size(),
            "vertex {} of degree {} was freed or left behind: at {:#x} it reads {:#x} and {:#x}",
            id, model_.edges[id].size(), address_of(vertex), vertex->id, vertex->degree);
    return vertex;
  }
  Vertex* at(std::uint32_t root) { return matching(roots_[root].get(), ids_[root]); }
  std::uint32_t degree(std::uint32_t root) const { return model_.edges[ids_[root]].size(); }
  void hold(std::uint32_t root, Vertex* vertex, VertexId id) {
    roots_[root].set(matching(vertex, id));
    ids_[root] = id;
  }

  void change_once() {
    const std::uint32_t one = random_.below(5) == 0 ? 0 : 1 + random_.below(kGraphRoots - 1);
    const std::uint32_t other = 1 + (one + random_.below(kGraphRoots - 2)) % (kGraphRoots - 1);
    const std::uint32_t choice = random_.below(100);
    if (ids_[one] == 0) return create(one);
    const std::uint32_t edge = random_.below(degree(one));
    const std::uint32_t global = random_.below(kGraphGlobals);
    if (choice < 30) {  // Puts a new vertex in the middle of an edge, so that the graph grows.
      create(other);
      link(other, 0, heap_.load(elements(at(one))[edge]), model_.edges[ids_[one]][edge]);
      link(one, edge, at(other), ids_[other]);
    } else if (choice < 65) {
      hold(other, heap_.load(elements(at(one))[edge]), model_.edges[ids_[one]][edge]);
    } else if (choice < 77) {
      link(one, edge, at(other), ids_[other]);
    } else if (choice < 80) {  // Leaves a root as the only way to a vertex.
      hold(other, heap_.load(elements(at(one))[edge]), model_.edges[ids_[one]][edge]);
      link(one, edge, nullptr, 0);
    } else if (choice < 84) {
      copy_edges(one, ids_[other] != 0 ? other : one);
    } else if (choice < 91) {
      hold(other, model_.globals[global].get(heap_), model_.in_globals[global]);
    } else if (choice < 92) {
      model_.globals[global].set(heap_, at(one));
      model_.in_globals[global] = ids_[one];
    } else if (fixture_.plugin.has_step) {
      heap_.mutator().step();
    } else {
      heap_.safepoint();
    }
  }

  void create(std::uint32_t root) {
    Vertex* vertex =
        model_.add_vertex(heap_, 1 + random_.below(random_.below(500) == 0 ? 5000 : 6));
    hold(root, vertex, model_.edges.size() - 1);
  }

  void link(std::uint32_t root, std::uint32_t edge, Vertex* target, VertexId id) {
    heap_.store(at(root), elements(at(root))[edge], matching(target, id));
    model_.edges[ids_[root]][edge] = id;
  }

  void copy_edges(std::uint32_t to, std::uint32_t from) {
    const std::uint32_t count = 1 + random_.below(std::min(degree(to), degree(from)));
    const std::uint32_t to_edge = random_.below(degree(to) - count + 1);
    const std::uint32_t from_edge = random_.below(degree(from) - count + 1);
    heap_.copy(at(to), elements(at(to)) + to_edge, elements(at(from)) + from_edge, count);
    std::memmove(&model_.edges[ids_[to]][to_edge], &model_.edges[ids_[from]][from_edge],
                 count * sizeof(VertexId));
  }

  Fixture& fixture_;
  AnyHeap& heap_;
  GraphModel& model_;
  Random random_;
  Roots<kGraphRoots, Vertex> roots_;
  std::array<VertexId, kGraphRoots> ids_{kHub};
  std::size_t most_reached_ = 0;
};

}  // namespace

void random_graph(const Tested& plugin) {
  AttachedFixture fixture(plugin, {.headroom_percent = 25, .cpus = 2});
  GraphModel model(fixture.heap);
  GraphEditor editor(fixture, fixture.heap, model, 0);
  for (int round = 0; round < 24; ++round) {
    editor.change(2000);
    if (round % 4 != 0) fixture.provoke_collection(fixture.heap);
    if (round % 8 == 7) fixture.heap.collect();
    editor.compare();
  }
  observe(fmt::format("{} vertices, up to {} of them reachable", model.edges.size() - 1,
                      editor.most_reached()));
}

void random_graph_on_threads(const Tested& plugin) {
  constexpr std::uint32_t kThreads = 3;
  constexpr std::uint32_t kTurns = 30;
  AttachedFixture fixture(plugin, {.headroom_percent = 25, .cpus = 2});
  GraphModel model(fixture.heap);
  std::atomic<std::uint32_t> now{0};
  fixture.on_threads(fixture.heap, kThreads, [&](AnyHeap& heap, std::uint32_t first_turn) {
    GraphEditor editor(fixture, heap, model, first_turn);
    for (std::uint32_t turn = first_turn; turn < kTurns; turn += kThreads) {
      while_blocked(heap, [&] {
        for (std::uint32_t seen = now; seen != turn; seen = now) now.wait(seen);
      });
      if (turn % 2 == 0) fixture.provoke_collection(heap);
      if (turn % 7 == 6) heap.collect();
      editor.compare();
      editor.change(1000);
      ++now;
      now.notify_all();
      // This allocation overlaps the next thread's turn.
      const Root own(heap, make_canaries(heap, 1000));
      require_canaries(heap, own.get(), "by a thread that allocated beside others");
    }
  });
}

}  // namespace tare::conformance::collectors
