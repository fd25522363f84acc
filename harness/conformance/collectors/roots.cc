// Checks of each kind of root, and of threads that are slow to stop or are blocked.

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "harness/conformance/collectors/objects.h"
#include "runtime/base/clock.h"
#include "workloads/fibers/wait_group.h"

namespace tare::conformance::collectors {

void global_roots(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  std::vector<std::optional<Global<Node>>> globals(3000);
  Random random(seed());
  for (int round = 0; round < 2; ++round) {
    for (std::size_t index = 0; index < globals.size(); ++index) {
      if (globals[index]) continue;
      globals[index].emplace(heap, make_canary(heap, index));
    }
    fixture.collect_and_overwrite(heap);
    for (std::size_t index = 0; index < globals.size(); ++index) {
      require_canary(heap, globals[index]->get(heap), index, "by a global");
      if (random.below(2) == 0) globals[index].reset();
    }
  }
}

void parked_fiber(const Tested& plugin) {
  constexpr std::size_t kFibers = 200;
  Fixture fixture(plugin);
  fibers::WaitGroup parking(kFibers);
  fibers::WaitGroup collecting(1);
  fixture.run_fibers([&](AnyFiber& first) {
    for (std::size_t index = 0; index < kFibers; ++index) {
      first.spawn([&, index](AnyFiber& self) {
        const Root lower(self, make_canary(self, index));
        const Root upper(self, make_canary(self, kFibers + index));
        parking.done(self);
        collecting.wait(self);
        require_canary(self, lower.get(), index, "by a parked fiber");
        require_canary(self, upper.get(), kFibers + index, "by a parked fiber");
      });
    }
    parking.wait(first);
    for (std::size_t index = 0; index < kFibers; ++index) {
      first.spawn(make_canary(first, index), [index](AnyFiber& self, Root<Node>& argument) {
        require_canary(self, argument.get(), index, "as the argument of a fiber yet to start");
      });
    }
    fixture.collect_and_overwrite(first);
    collecting.done(first);
  });
}

void blocked_call(const Tested& plugin) {
  enum Progress : std::uint8_t { kStarting, kBlocked, kCollected, kOverwritten };
  AttachedFixture fixture(plugin);
  std::atomic<Progress> progress{kStarting};
  const auto advance = [&](Progress to) {
    progress = to;
    progress.notify_all();
  };
  std::thread sleeper([&] {
    AnyThread heap(fixture.world, fixture.collector);
    const Root kept(heap, make_canaries(heap, 100));
    {
      const BlockingRegion call(heap.thread());
      advance(kBlocked);
      require(wait_patiently([&] { return progress != kBlocked; }),
              "a collection of a few KiB waited for seconds while another thread was blocked");
      progress.wait(kCollected);
    }
    require_canaries(heap, kept.get(), "by a blocked thread");
  });
  while_blocked(fixture.heap, [&] { progress.wait(kStarting); });
  fixture.heap.collect();
  advance(kCollected);
  fixture.collect_and_overwrite(fixture.heap);
  advance(kOverwritten);
  const BlockingRegion waiting(fixture.heap.thread());
  sleeper.join();
}

// A task reaches a safepoint only every two milliseconds. A collector that stops it elsewhere, with
// a signal, or never stops it, has no wait to count.
void late_task(const Tested& plugin) {
  struct Visit {
    std::uint64_t arrived_ns, left_ns;
  };
  AttachedFixture fixture(plugin);
  std::vector<Visit> visits;
  TaskId late = kNoTask;
  std::atomic<std::uint32_t> laps{0};
  std::atomic<bool> done{false};
  std::thread late_thread([&] {
    AnyThread heap(fixture.world, fixture.collector);
    late = heap.id();
    while (!done) {
      ++laps;
      laps.notify_one();
      usleep(2000);
      const std::uint64_t arrived_ns = monotonic_ns();
      heap.safepoint();
      visits.push_back({arrived_ns, monotonic_ns()});
    }
  });
  for (int cycle = 0; cycle < 8; ++cycle) {
    while_blocked(fixture.heap, [&] { laps.wait(cycle == 0 ? 0 : laps.load()); });
    fixture.heap.collect();
  }
  done = true;
  while_blocked(fixture.heap, [&] { late_thread.join(); });

  const std::vector<PauseRecord> pauses = fixture.world.pauses();
  std::size_t at_safepoints = 0;
  for (const PauseRecord& pause : pauses) {
    const std::uint64_t stopped_ns = pause.start_ns + pause.safepoint_ns;
    const auto visit = std::ranges::find_if(visits, [&](const Visit& one) {
      return one.arrived_ns <= stopped_ns && stopped_ns <= one.left_ns;
    });
    if (visit == visits.end()) continue;
    ++at_safepoints;
    if (pause.late_task == late && pause.start_ns < visit->arrived_ns &&
        pause.duration_ns >= pause.safepoint_ns) {
      return;
    }
  }
  require(at_safepoints <= pauses.size() / 2,
          "task {} kept {} of {} pauses waiting for its safepoint, yet none names it and begins "
          "before it arrived",
          late, at_safepoints, pauses.size());
  observe("no pause waited for a safepoint");
}

void pinning(const Tested& plugin) {
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  const auto require_in_place = [](const void* object, std::uint64_t address, const char* how) {
    require(address_of(object) == address, "an object {} moved from {:#x} to {:#x}", how, address,
            address_of(object));
  };
  const Pin buffer(heap, make_filled(heap, 1000, 1));
  const std::uint64_t buffer_address = address_of(buffer.get());
  const Pin holder(heap, make_canary(heap, 2, 5));
  const std::uint64_t holder_address = address_of(holder.get());
  const Global shared(heap, make_canary(heap, 3));
  const std::uint64_t shared_address = address_of(shared.get(heap));
  heap.mutator().pin(shared.get(heap));
  heap.mutator().pin(shared.get(heap));
  fixture.on_other_thread(heap, [&](AnyHeap& other) { other.mutator().unpin(shared.get(other)); });
  for (int round = 0; round < 2; ++round) {
    fixture.collect_and_overwrite(heap);
    require_in_place(buffer.get(), buffer_address, "that is pinned");
    require_in_place(holder.get(), holder_address, "that is pinned");
    require_in_place(shared.get(heap), shared_address, "pinned twice and unpinned once");
    require_filled(buffer.get(), 1000, 1, "by a pin");
    require_canary(heap, holder.get(), 2, "by a pin", 5);
  }
  heap.mutator().unpin(shared.get(heap));
  fixture.collect_and_overwrite(heap);
  require_canary(heap, shared.get(heap), 3, "by a global, after its pins ended");
}

void addresses_stay(const Tested& plugin) {
  if (plugin.promised.moving) return observe("it declares `moving`");
  AttachedFixture fixture(plugin);
  AnyHeap& heap = fixture.heap;
  // Leaves the survivors sparse, which prompts a collector that compacts only now and then.
  const Root kept(heap, make_table(heap, 500));
  std::vector<std::uint64_t> addresses(kept->size);
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    put(heap, kept, index, make_canary(heap, index));
    addresses[index] = address_of(get(heap, kept.get(), index));
    overwrite_freed(heap, kKiB);
  }
  fixture.collect_and_overwrite(heap);
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    const std::uint64_t now = address_of(get(heap, kept.get(), index));
    require(now == addresses[index], "an object moved from {:#x} to {:#x}", addresses[index], now);
  }
}

}  // namespace tare::conformance::collectors
