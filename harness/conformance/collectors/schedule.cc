#include "harness/conformance/collectors/schedule.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "harness/conformance/collectors/meters.h"

namespace tare::conformance::collectors {
namespace {

constexpr std::size_t kNodesBetweenArrays = 1000;

std::vector<std::size_t> shuffled_indexes(std::size_t count) {
  std::vector<std::size_t> order(count);
  Random random(seed());
  for (std::size_t index = 0; index < count; ++index) {
    order[index] = index;
    std::swap(order[index], order[random.below(index + 1)]);
  }
  return order;
}

// A first marking counts the steps. In the second, a quarter of the moves fall on the first four
// steps, while roots are yet to be scanned, and the rest are spread evenly over all steps.
void move_between_steps(AnyHeap& heap, std::size_t count, FunctionRef<void(std::size_t)> move_to,
                        FunctionRef<void()> prepare) {
  heap.collect();
  std::size_t steps = 1;
  while (heap.mutator().step()) ++steps;
  prepare();
  for (std::size_t step = 1; heap.mutator().step(); ++step) {
    move_to(std::min(
        count, count * std::min<std::size_t>(step, 4) / 16 + count * 3 * step / (4 * steps) + 1));
  }
  move_to(count);
}

void move_beside_collections(Fixture& fixture, AnyHeap& heap, std::size_t count,
                             FunctionRef<void(std::size_t)> move_to) {
  constexpr std::size_t kCycles = 4;
  if (fixture.plugin.promised.concurrent)
    observe("it has no step(), so the moves raced its marking");
  for (std::size_t cycle = 1; cycle <= kCycles; ++cycle) {
    const std::size_t pauses = fixture.world.pauses().size();
    std::atomic<bool> done{false};
    std::thread collecting([&] {
      AnyThread(fixture.world, fixture.collector).collect();
      done = true;
    });
    while (!done && fixture.world.pauses().size() == pauses) {
      usleep(20);
      heap.safepoint();
    }
    move_to(count * cycle / kCycles);
    const BlockingRegion waiting(heap.thread());
    collecting.join();
  }
}

// Lets a collector's thread stop at a Moment while the check's thread acts.
class Rendezvous {
 public:
  // Returns once the check has acted, or seems to be waiting for a lock that the caller holds.
  void offer(Moment moment) {
    std::size_t turn = 0;
    {
      const std::lock_guard lock(mutex_);
      const auto limit = moment == Moment::kBeforeLaterPause ? kMostLaterPauses : 1;
      if (static_cast<std::size_t>(std::ranges::count(moments_, moment)) == limit) return;
      moments_.push_back(moment);
      turn = moments_.size();
    }
    signal();
    wait_patiently([&] { return served_ >= turn; });
  }
  void close() {
    closed_ = true;
    signal();
  }

  void serve(AnyHeap& heap, FunctionRef<void(Moment)> act) {
    while (const std::optional<Moment> moment = await(heap)) {
      act(*moment);
      ++served_;
    }
  }

 private:
  void signal() {
    ++signals_;
    signals_.notify_one();
  }

  std::optional<Moment> await(AnyHeap& heap) {
    const BlockingRegion waiting(heap.thread());
    for (std::uint32_t seen = signals_;; seen = signals_) {
      const bool closed = closed_;
      if (const std::lock_guard lock(mutex_); served_ < moments_.size()) return moments_[served_];
      if (closed) return std::nullopt;
      signals_.wait(seen);
    }
  }

  std::mutex mutex_;  // Guards moments_.
  std::vector<Moment> moments_;
  std::atomic<std::size_t> served_{0};
  std::atomic<std::uint32_t> signals_{0};
  std::atomic<bool> closed_{false};
};

}  // namespace

void during_marking(Fixture& fixture, AnyHeap& heap, std::size_t count,
                    FunctionRef<void(std::size_t)> move, FunctionRef<void()> prepare) {
  const std::vector<std::size_t> order = shuffled_indexes(count);
  std::size_t moved = 0;
  const auto move_to = [&](std::size_t total) {
    for (; moved < total; heap.safepoint()) move(order[moved++]);
  };
  stage("moving pointers during marking");
  if (fixture.plugin.has_step) {
    move_between_steps(heap, count, move_to, prepare);
  } else {
    prepare();
    move_beside_collections(fixture, heap, count, move_to);
  }
  overwrite_freed(heap);
  stage("reading what was moved during marking");
}

void at_moments_of_marking(Fixture& fixture, AnyHeap& heap, FunctionRef<void(Moment)> act) {
  Rendezvous rendezvous;
  std::thread marking([&] {
    std::atomic<bool> begun{false};
    std::atomic<bool> paused_again{false};
    const auto on_probe = [&](const ProbeHit& hit) {
      if (hit.probe == Probe::gc__pause__end && !begun.exchange(true)) {
        rendezvous.offer(Moment::kAfterFirstPause);
      } else if (hit.probe == Probe::gc__pause__begin && begun) {
        paused_again = true;
        rendezvous.offer(Moment::kEarly);
        rendezvous.offer(Moment::kBeforeLaterPause);
      }
    };
    {
      std::optional<ProbeListener> listener;
      if (fixture.plugin.promised.concurrent) listener.emplace(on_probe);
      AnyThread other(fixture.world, fixture.collector);
      if (!fixture.plugin.has_step) other.collect();
      for (bool first = true; fixture.plugin.has_step && other.mutator().step(); first = false) {
        if (!first) continue;
        const BlockingRegion waiting(other.thread());
        rendezvous.offer(Moment::kAfterFirstPause);
        rendezvous.offer(Moment::kEarly);
      }
      if (fixture.plugin.promised.concurrent && !paused_again) {
        observe("it fired no probe for a second pause, so the end of its marking was not raced");
      }
    }
    for (const Moment moment :
         {Moment::kAfterFirstPause, Moment::kEarly, Moment::kBeforeLaterPause}) {
      rendezvous.offer(moment);
    }
    rendezvous.close();
  });
  stage("acting at the pauses of another thread's cycle");
  rendezvous.serve(heap, act);
  while_blocked(heap, [&] { marking.join(); });
  overwrite_freed(heap);
  stage("reading what was moved at the pauses of a cycle");
}

NearAndFar::NearAndFar(AnyHeap& heap, std::size_t size)
    : size_(size), start_(heap, make_any_array(heap, 2)) {
  Root list(heap, reinterpret_cast<Node*>(make_table(heap, size)));
  for (std::size_t count = 0; count < kNodesBetweenArrays; ++count) {
    Node* node = make<Node>(heap);
    heap.store(node, node->next, list.get());
    list.set(node);
  }
  Table* table = make_table(heap, size);
  put(heap, start_.get(heap), 0, table);
  put(heap, start_.get(heap), 1, list.get());
}

Table* NearAndFar::near(AnyHeap& heap) const noexcept {
  return static_cast<Table*>(get(heap, start_.get(heap), 0));
}

Table* NearAndFar::far(AnyHeap& heap) const noexcept {
  auto* node = static_cast<Node*>(get(heap, start_.get(heap), 1));
  for (std::size_t count = 0; count < kNodesBetweenArrays; ++count) {
    require(node != nullptr, "a list that a global holds ends after {} nodes", count);
    node = heap.load(node->next);
  }
  return reinterpret_cast<Table*>(node);
}

void NearAndFar::fill(AnyHeap& heap) const {
  const Root canaries(heap, make_canaries(heap, size_));
  const std::array sources{source(heap, 0), source(heap, 1)};
  for (std::size_t index = 0; index < size_; ++index) {
    put(heap, sources[index % 2], index, take(heap, canaries.get(), index));
  }
}

void NearAndFar::require_all_moved(AnyHeap& heap, std::string_view held) const {
  const std::array destinations{destination(heap, 0), destination(heap, 1)};
  for (std::size_t index = 0; index < size_; ++index) {
    require_canary(heap, get(heap, destinations[index % 2], index), index, held);
  }
}

}  // namespace tare::conformance::collectors
