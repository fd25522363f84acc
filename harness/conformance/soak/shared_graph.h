// A graph in the collected heap, and its model. A few tasks share it, one at a time, while other
// graphs change in parallel. Every pointer that is read is checked against the model.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "harness/conformance/soak/supervisor.h"
#include "runtime/base/random.h"
#include "tare/finalizers.h"
#include "tare/weak.h"

namespace tare::soak {

using VertexId = std::uint64_t;  // 0 stands for null.

// What a vertex must hold, kept outside the collected heap.
struct VertexModel {
  std::vector<VertexId> edges;
  VertexId weak = 0;
  bool awaits_finalizer = false;
  bool found_dead = false;  // Its finalizer has run, or a weak reference to it has been cleared.
};

// Prints "vertex ID WHAT", and aborts.
[[noreturn]] void fail(VertexId id, const char* what);

// An edge, a root or `payload` may point to any byte of its object, and `payload` past its end.
struct Vertex {
  VertexId id;
  Ptr<Array<std::uint64_t>> payload;
  Ptr<Weak<Vertex>> weak;
  using Element = Ptr<Vertex>;
  static constexpr PointerMask pointers() {
    return pointers_at({offsetof(Vertex, payload), offsetof(Vertex, weak)});
  }
};

template <Collector C>
class SharedGraph {
 public:
  static constexpr std::uint32_t kGlobals = 4;

  // If `resurrects`, finalizers revive objects, so one that was found dead may rightly be met
  // again.
  SharedGraph(Heap<C>& heap, Tally& tally, std::uint64_t seed, bool resurrects)
      : tally_(tally), salt_(seed), resurrects_(resurrects) {
    for (auto& global : globals_) global = std::make_unique<Global<Vertex>>(heap);
  }

  // The caller must hold this lock to call any other member, and must not park while it does. A
  // safepoint.
  [[nodiscard]] std::unique_lock<std::mutex> hold(Heap<C>& heap) {
    std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) {
      const BlockingRegion waiting(heap.thread());
      lock.lock();
    }
    return lock;
  }

  // The start of the vertex that `address` points into, which must be `id`, and alive.
  Vertex* check(Heap<C>& heap, Vertex* address, VertexId id) {
    Vertex* vertex = check_intact(heap, address, id);
    if (model_[id].found_dead && !resurrects_) fail(id, "was taken for dead while reachable");
    return vertex;
  }

  // Throws OutOfMemory.
  Vertex* make_vertex(Heap<C>& heap, std::uint32_t degree, std::uint32_t words) {
    const Root<Vertex> vertex(heap, make<Vertex>(heap, degree));
    auto* payload = make_array<std::uint64_t>(heap, words);
    const VertexId id = model_.size();
    if (vertex->id != 0 || heap.load(elements(vertex.get())[degree - 1]) != nullptr ||
        (*payload)[0] != 0 || (*payload)[words - 1] != 0) {
      fail(id, "was not zeroed");
    }
    model_.emplace_back().edges.resize(degree);
    vertex->id = id;
    (*payload)[0] = (*payload)[words - 1] = mix(id + salt_);
    auto* last_or_end = reinterpret_cast<Array<std::uint64_t>*>(elements(payload) + words - id % 2);
    heap.store(vertex.get(), vertex->payload, id % 4 < 2 ? last_or_end : payload);
    return vertex.get();
  }

  std::uint32_t degree(const Vertex* vertex) const {
    return static_cast<std::uint32_t>(model_[vertex->id].edges.size());
  }
  Vertex* follow(Heap<C>& heap, Vertex* from, std::size_t edge) {
    return check(heap, heap.load(elements(from)[edge]), model_[from->id].edges[edge]);
  }
  void link(Heap<C>& heap, Vertex* from, std::size_t edge, Vertex* address, VertexId id) {
    heap.store(from, elements(from)[edge], address);
    model_[from->id].edges[edge] = id;
  }
  void copy_edges(Heap<C>& heap, Vertex* to, std::size_t first_to, Vertex* from,
                  std::size_t first_from) {
    const std::size_t count = std::min(degree(to) - first_to, degree(from) - first_from);
    heap.copy(to, elements(to) + first_to, elements(from) + first_from, count);
    std::memmove(&model_[to->id].edges[first_to], &model_[from->id].edges[first_from],
                 count * sizeof(VertexId));
  }

  // Puts `vertex` in a global, and returns the old one. With `anew`, the Global itself is replaced.
  Vertex* swap_global(Heap<C>& heap, std::uint32_t index, Vertex* vertex, bool anew) {
    Vertex* taken = check(heap, globals_[index]->get(heap), global_ids_[index]);
    if (anew) {
      globals_[index].reset();
      globals_[index] = std::make_unique<Global<Vertex>>(heap, vertex);
    } else {
      globals_[index]->set(heap, vertex);
    }
    global_ids_[index] = vertex != nullptr ? vertex->id : 0;
    return taken;
  }
  void clear_globals(Heap<C>& heap) {
    for (std::uint32_t index = 0; index < kGlobals; ++index) {
      swap_global(heap, index, nullptr, /*anew=*/false);
    }
  }

  // Throws OutOfMemory.
  void set_weak(Heap<C>& heap, Vertex* holder, Vertex* target) {
    const Root<Vertex> kept(heap, holder);
    const VertexId id = target->id;
    Weak<Vertex>* weak = make_weak(heap, target);
    heap.store(kept.get(), kept->weak, weak);
    model_[kept->id].weak = id;
  }
  Vertex* follow_weak(Heap<C>& heap, Vertex* holder) {
    Weak<Vertex>* weak = heap.load(holder->weak);
    VertexId& id = model_[holder->id].weak;
    if (Vertex* target = weak != nullptr ? load_weak(heap, weak) : nullptr) {
      return check(heap, target, id);
    }
    if (id != 0) {
      model_[std::exchange(id, 0)].found_dead = true;
      ++tally_.weak_cleared;
    }
    return nullptr;
  }

  void watch(Heap<C>& heap, Vertex* vertex) {
    const VertexId id = vertex->id;
    if (model_[id].awaits_finalizer) return;
    add_finalizer(heap, vertex, [this, id](Heap<C>& on, const Root<Vertex>& dead) {
      const auto lock = hold(on);
      finalize(on, dead.get(), id);
    });
    model_[id].awaits_finalizer = true;
  }
  void check_all_finalized() const {
    for (VertexId id = 1; id < model_.size(); ++id) {
      if (model_[id].awaits_finalizer) fail(id, "is unreachable, and was never finalized");
    }
  }

  // Follows every edge that can be reached from `unchecked`.
  void check_graph(Heap<C>& heap, std::vector<Vertex*> unchecked) {
    std::vector<bool> seen(model_.size());
    while (!unchecked.empty()) {
      Vertex* vertex = unchecked.back();
      unchecked.pop_back();
      if (vertex == nullptr || seen[vertex->id]) continue;
      seen[vertex->id] = true;
      for (std::size_t edge = degree(vertex); edge-- != 0;) {
        unchecked.push_back(follow(heap, vertex, edge));
      }
    }
  }

  std::uint64_t vertices_made() const { return model_.size() - 1; }

 private:
  Vertex* check_intact(Heap<C>& heap, Vertex* address, VertexId id) {
    if ((address == nullptr) != (id == 0)) fail(id, "is not what a pointer to it holds");
    if (address == nullptr) return nullptr;
    auto* vertex = start_of<Vertex>(heap, address);
    if (vertex->id != id || id >= model_.size()) fail(id, "was freed while reachable");
    auto& payload = *start_of<Array<std::uint64_t>>(heap, heap.load(vertex->payload));
    if (payload[0] != mix(id + salt_) || payload[payload.size - 1] != mix(id + salt_)) {
      fail(id, "has lost its payload");
    }
    return vertex;
  }

  void finalize(Heap<C>& heap, Vertex* vertex, VertexId id) {
    VertexModel& expected = model_[id];
    if (!std::exchange(expected.awaits_finalizer, false)) fail(id, "was finalized twice");
    expected.found_dead = true;
    check_intact(heap, vertex, id);
    for (std::size_t edge = 0; edge < expected.edges.size(); ++edge) {
      check_intact(heap, heap.load(elements(vertex)[edge]), expected.edges[edge]);
    }
    if (resurrects_ && id % 3 == 0) swap_global(heap, id % kGlobals, vertex, /*anew=*/false);
    ++tally_.finalized;
  }

  Tally& tally_;
  const std::uint64_t salt_;  // Tells this graph's vertices from another's.
  const bool resurrects_;
  std::mutex mutex_;
  std::deque<VertexModel> model_{1};  // Indexed by VertexId.
  std::array<std::unique_ptr<Global<Vertex>>, kGlobals> globals_;
  std::array<VertexId, kGlobals> global_ids_{};
};

}  // namespace tare::soak
